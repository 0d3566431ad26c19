"""Volumes: fields that fill the air with colour."""
