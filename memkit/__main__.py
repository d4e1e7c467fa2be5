"""`python -m memkit` is the `memkit` command."""

from memkit.cli import main

main(prog_name="memkit")
