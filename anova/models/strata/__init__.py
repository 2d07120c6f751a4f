"""`aov` with `Error()`. From the top down: `fit`, `stratum`, `projection`, then `units`."""
