"""Keep the derived graph equal to what the statements give."""
