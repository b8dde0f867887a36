"""The one write path for entities."""
