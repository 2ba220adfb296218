"""Trained detectors, their training and their files."""
