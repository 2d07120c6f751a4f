"""Nonlinear models: `nls` for one curve, and `compare_models` and `screen` for nested pairs."""
