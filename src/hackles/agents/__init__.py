"""The supervisor, and a folder for each job that it runs."""
