"""Choosing what to refetch, diffing it, applying it and undoing it."""
