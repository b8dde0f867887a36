MATCH (marker:Kbgraph)
RETURN coalesce(marker.source_specs, '[]') AS sources
