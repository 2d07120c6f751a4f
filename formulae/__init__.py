"""R formula text and data -> model frame -> patsy -> design matrix. No statistics.

Read it in this order: `parser`, `terms`, `evaluate`, `training`, `frame`,
`coding`, `design`, `model`.
These modules serve `rstyle.anova`, which holds the public names.
"""
