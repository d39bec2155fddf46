"""`/try`: a smartphone and a feature phone in a browser."""
