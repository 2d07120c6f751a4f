"""Figures. `plot` holds the public functions, which import matplotlib only when called."""
