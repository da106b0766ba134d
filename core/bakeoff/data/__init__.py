"""From a source to typed columns, labels and splits."""
