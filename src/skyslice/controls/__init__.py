"""What a layer's panel is built with: the widgets, and the session that they act on."""
