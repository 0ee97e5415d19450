"""The outside world: Reddit, dumps and exported files."""
