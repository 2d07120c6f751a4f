"""The classic tables, as CSV files. ../SOURCES.md credits them."""
