"""Limits on input, far above real use. Past them, work is refused before memory is spent."""

FORMULA_CHARACTERS = 100_000
FORMULA_DEPTH = 100
TERMS = 5_000
TERM_PRODUCTS = 1_000_000
DESIGN_COLUMNS = 5_000
FACTOR_LEVELS = 50_000
ORDERED_LEVELS = 500
SEQUENCE_LENGTH = 50_000_000
MATRIX_ENTRIES = 500_000_000
TIME_SPREAD = 1e-12  # the least standard deviation of times, over their distance from 1970
