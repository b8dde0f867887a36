"""Missing and doubtful statements of the tracked graph."""
