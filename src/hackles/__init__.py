"""Hackles tells Reddit moderators that a thread is turning angry."""
