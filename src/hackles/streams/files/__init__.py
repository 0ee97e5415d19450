"""Reads dumps and other files of comments, and writes tables."""
