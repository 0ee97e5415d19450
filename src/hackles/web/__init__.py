"""What every HTTP server of Hackles shares: its socket, its thread and its form of error."""
