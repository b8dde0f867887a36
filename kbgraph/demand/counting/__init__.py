"""Count each line of a log once, however it comes again."""
