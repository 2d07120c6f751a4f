"""Checks on a fit: influence, collinearity and its assumptions."""
