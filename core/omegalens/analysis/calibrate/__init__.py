"""Cross-validation of a regression, and of the choice of its preprocessing."""
