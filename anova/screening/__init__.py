"""A nested pair of curves, for one series (`compare_models`) or thousands (`screen`)."""
