"""`python -m examiner_app`."""

from examiner_app.cli.main import main

main()
