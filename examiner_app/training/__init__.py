"""Make new weights from labelled patents."""
