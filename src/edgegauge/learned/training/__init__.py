"""Training whole networks. Only this package imports PyTorch, and nothing imports it until it is needed."""
