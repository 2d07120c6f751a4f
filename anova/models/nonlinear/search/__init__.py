"""The global optimum of one curve for many series at once. Start at `scan`."""
