"""Cross-validation of classifiers and regressions, their baselines, and their scores."""
