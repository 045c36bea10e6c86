"""The parts of the Train and Validate pages."""
