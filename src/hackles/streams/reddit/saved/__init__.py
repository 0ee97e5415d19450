"""Posts and comments as scripts, scrapers and exports save them, under names of their own."""
