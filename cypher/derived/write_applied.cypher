MATCH (marker:Kbgraph)
SET marker.vocabulary = $applied
