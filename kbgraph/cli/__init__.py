"""Thin Typer commands over KnowledgeBase. Importing them loads nothing slow."""
