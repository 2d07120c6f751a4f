"""Marginal means and slopes, their contrasts, and the letters that summarise them."""
