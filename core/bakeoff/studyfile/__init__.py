"""Study files: a `tune` or a `compare`, written down in TOML."""
