"""The model that tells a fight from other hostility, and its recipe."""
