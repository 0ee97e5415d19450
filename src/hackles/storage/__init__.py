"""All SQL, and the data folder."""
