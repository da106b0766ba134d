"""One module for each command. Each has `register(app)` and imports the engine only when run."""
