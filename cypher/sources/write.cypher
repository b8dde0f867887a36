MATCH (marker:Kbgraph)
SET marker.source_specs = $sources
