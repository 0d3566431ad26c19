"""What `skyslice info` says."""
