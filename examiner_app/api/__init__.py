"""The Python API, which the window and the command line both use."""
