"""Readers and writers of track files, one module a format."""
