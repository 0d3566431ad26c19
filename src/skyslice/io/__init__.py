"""One module a file format. No GPU."""
