"""Hidden roles in the scenes of a story."""
