"""The scenes that the command line builds: from files, and the demo."""
