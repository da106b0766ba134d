"""The fitted blend and its file."""
