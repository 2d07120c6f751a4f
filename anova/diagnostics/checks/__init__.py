"""`check_model`: the evidence on each assumption, what it means, and remarks on the design."""
