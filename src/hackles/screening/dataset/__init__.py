"""Builds a data set for screening from a community's stored posts."""
