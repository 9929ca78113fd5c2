"""`python -m forage_gen`."""

from forage_gen.cli.app import main

main()
