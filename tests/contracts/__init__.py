"""What the manual of 0.3.0 promises to users' programs, and what releases have stored.

Expected values are literals. Additions pass; a removal, a new name or another type fails. Change a
test here only together with an upgrade step in the changelog.
"""
