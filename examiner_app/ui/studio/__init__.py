"""The window for a scheme of your own: its rules, its models and its review queue."""
