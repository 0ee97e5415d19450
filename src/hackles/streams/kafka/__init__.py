"""Carries batches from the listener to the workers."""
