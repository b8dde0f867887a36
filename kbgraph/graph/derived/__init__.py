"""The graph that people query, as a function of the statements. No I/O."""
