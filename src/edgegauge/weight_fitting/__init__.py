"""Training the six weights from a person's grades."""
