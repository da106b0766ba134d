"""Ready studies, which `bakeoff run` finds by name."""
