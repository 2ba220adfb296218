"""Seeded test images with exact thin truth."""
