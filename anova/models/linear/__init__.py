"""Linear models. From `lm` down to the arithmetic: `lm`, `triangle`, `solve`, `refine`."""
