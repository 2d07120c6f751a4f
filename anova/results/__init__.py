"""What functions return: tables, single tests and estimates. They hold numbers, not text."""
