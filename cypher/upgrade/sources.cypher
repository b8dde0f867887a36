MATCH (marker:Kbgraph)
RETURN coalesce(marker.origins, '[]') AS origins
