"""What the panes show: the open patent, its ranking, its review and the undo history."""
