"""Paired inputs and truths, and surveys of them."""
