"""A visitor's work and jobs."""
