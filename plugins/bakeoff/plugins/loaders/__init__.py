"""Built-in loaders, one module for each format."""
