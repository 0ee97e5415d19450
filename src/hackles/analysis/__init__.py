"""Measures over stored results."""
