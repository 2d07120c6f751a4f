"""What a fit can do, in `capabilities`, and a folder for each kind of fit."""
