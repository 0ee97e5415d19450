"""What a team would have been sent, had Hackles been watching."""
