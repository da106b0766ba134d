"""The built-in plugins. They use the same hooks and fields as any other package."""
