"""Refetch the entities that a question names, while its asker waits a short time."""
