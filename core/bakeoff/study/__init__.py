"""Running a study: the search, the workers and the records, joined."""
