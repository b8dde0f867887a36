"""Query logs, in the shapes that people bring."""
