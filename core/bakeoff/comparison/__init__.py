"""`compare`: every family on many tables, on the same splits, and what can be concluded."""
