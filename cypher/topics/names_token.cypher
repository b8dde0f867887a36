// Changes whenever a tracked entity's terms, or the set of tracked entities, change.
MATCH (marker:Kbgraph)
RETURN marker.names AS names
