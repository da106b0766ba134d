"""One fit on one split, and the processes that run it."""
