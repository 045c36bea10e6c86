"""The parts of the Regularize page."""
