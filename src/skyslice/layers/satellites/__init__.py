"""A satellite's ground track and swath."""
