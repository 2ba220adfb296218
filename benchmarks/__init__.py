"""Every figure in the docs, each beside its peer."""
