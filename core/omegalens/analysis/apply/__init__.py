"""Predicting new samples, and how far to trust each prediction."""
