"""Generalized matrix LVQ: Schneider's cost function with Biehl's penalty, minimised by L-BFGS."""
