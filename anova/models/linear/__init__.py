"""Linear models. From `lm` down to the arithmetic: `lm`, `fit`, `factorise`, then `numerics`."""
