"""Filters, suppression, thinning and threshold levels: arrays in, arrays out."""
