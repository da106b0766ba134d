"""What is done with a finished model: scoring it, explaining it and retraining it."""
