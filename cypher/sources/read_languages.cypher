MATCH (marker:Kbgraph)
RETURN coalesce(marker.languages, '[]') AS languages
