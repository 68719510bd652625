"""How things are laid out on disk. Nothing is pickled."""
