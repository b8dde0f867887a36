MATCH (marker:Kbgraph)
SET marker.source_specs = $sources, marker.languages = $languages, marker.version = 2
REMOVE marker.origins
