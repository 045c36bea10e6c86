"""The parts of the Regularize and Rank pages."""
