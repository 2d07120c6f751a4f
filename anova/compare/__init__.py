"""Comparing fits: the checks that a comparison is valid, ANOVA tables and term selection."""
