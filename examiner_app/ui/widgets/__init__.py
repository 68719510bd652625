"""The theme, and the controls that several screens share."""
