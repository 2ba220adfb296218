"""Errors, array intake, the kernel decorator, the parallel map and stored files."""
