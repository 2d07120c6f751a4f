"""Generalised least squares. From `gls` down: `fit`, `errors`, `estimation`, `likelihood`."""
