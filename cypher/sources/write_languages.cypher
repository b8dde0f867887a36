MATCH (marker:Kbgraph)
SET marker.languages = $languages, marker.names = randomUUID()
