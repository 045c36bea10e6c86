"""A linear mapping, and its regularization."""
