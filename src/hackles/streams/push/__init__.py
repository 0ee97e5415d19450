"""Takes the items that a feed sends over HTTP."""
