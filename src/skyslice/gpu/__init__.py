"""The graphics device: its memory, programs and commands. With render/, it alone imports wgpu."""
