"""Results in words: fitted equations, and the write-up of a comparison."""
