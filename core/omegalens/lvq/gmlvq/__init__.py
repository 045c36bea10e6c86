"""GMLVQ."""
