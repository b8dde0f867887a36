OPTIONAL MATCH (marker:Kbgraph)
RETURN max(marker.version) AS version
