"""All that is particular to Reddit: its API, its JSON and its links."""
