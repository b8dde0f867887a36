"""Replays, metrics and the report."""
