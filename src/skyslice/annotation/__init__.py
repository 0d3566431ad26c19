"""What explains a picture: captions, legends, axes, coasts and the framing that makes room."""
