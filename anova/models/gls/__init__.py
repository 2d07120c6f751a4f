"""Generalised least squares. From `gls` down: `fit`, `estimation`, `likelihood`, then `errors`."""
