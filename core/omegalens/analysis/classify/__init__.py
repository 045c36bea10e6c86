"""Training and validating matrix LVQ."""
