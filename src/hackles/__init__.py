"""Hackles tells moderators on Reddit, Lemmy and Discourse that a fight has started."""
