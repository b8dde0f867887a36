MATCH (marker:Kbgraph)
SET marker.origins = $origins
