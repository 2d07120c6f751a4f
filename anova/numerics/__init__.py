"""Arrays in, arrays out: the QR, its solution, distributions and p-value adjustment."""
