from skyslice.cli import main

main()
