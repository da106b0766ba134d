"""What to try next. The search owns no workers and no files."""
