"""Compare readings with the graph, and give the writes that close the gap. Nothing is written."""
