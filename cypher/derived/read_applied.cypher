MATCH (marker:Kbgraph)
RETURN coalesce(marker.vocabulary, '{}') AS applied
