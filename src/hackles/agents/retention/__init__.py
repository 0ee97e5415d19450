"""Erases texts and rows when they expire or are withdrawn."""
