"""What a plugin declares, and how Bakeoff finds it."""
