"""The editor for a scheme of your own: its rules and its models."""
