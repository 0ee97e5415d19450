"""The JSON API: a module for each page. docs/developers/console-api.md describes it."""
