MATCH (marker:Kbgraph)
SET marker = {id: marker.id, version: marker.version, names: randomUUID()}
