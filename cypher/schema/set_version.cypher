MERGE (marker:Kbgraph {id: 'schema'})
ON CREATE SET marker.names = randomUUID(), marker.facts = randomUUID()
SET marker.version = $version
