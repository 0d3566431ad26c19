"""How to draw a scene. The only importer of wgpu."""
