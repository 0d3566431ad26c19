"""The kinds of layer, one folder each. Nothing outside a folder asks which kind a layer is."""
