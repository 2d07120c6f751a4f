"""Results as data frames and in words."""
