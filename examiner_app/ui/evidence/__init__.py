"""What speaks for the selected label."""
