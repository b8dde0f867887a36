// Topics compare this token to learn that the entities' texts may have changed.
MATCH (marker:Kbgraph) WHERE $names
SET marker.names = randomUUID()
