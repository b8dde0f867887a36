MERGE (marker:Kbgraph {id: 'schema'})
ON CREATE SET marker.names = randomUUID()
SET marker.version = $version
