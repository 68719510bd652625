"""The frozen app's entry point."""

import multiprocessing

if __name__ == "__main__":
    multiprocessing.freeze_support()  # the window's worker starts through this same program
    from examiner_app.cli.main import main

    main()
