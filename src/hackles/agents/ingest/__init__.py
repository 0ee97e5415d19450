"""Scores and stores batches, and runs the engine over them."""
