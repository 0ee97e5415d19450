"""The chance that Reddit will flag a comment as controversial."""
