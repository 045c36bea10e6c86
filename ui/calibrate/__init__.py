"""The Validate page, for a measurement."""
