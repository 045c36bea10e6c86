"""The tables, charts and sentences of each step. Nothing here computes a result."""
