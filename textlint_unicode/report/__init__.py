"""Output. Each format is a module with a `write` function, loaded when it is asked for."""
