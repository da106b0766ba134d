"""Metrics, decisions, blends and estimates: pure functions of predictions and labels."""
