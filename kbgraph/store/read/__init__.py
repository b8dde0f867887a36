"""Entities and figures, read out of the graph."""
