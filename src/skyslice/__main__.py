from skyslice.cli import run

run()
