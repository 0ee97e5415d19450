"""The console's queries. Each gives rows as the API sends them."""
