"""`python -m tailorcat`."""

from tailorcat.cli.app import main

main()
