"""Where files are, and how they are laid out on disk. Nothing is pickled."""
