"""Pure logic: thread tables, features, heat and the engine."""
