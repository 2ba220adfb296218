"""The six-index edge quality score."""
