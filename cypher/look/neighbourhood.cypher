MATCH (e:Entity {id: $id})
OPTIONAL MATCH (e)-[r:ATTRIBUTE]-(other)
RETURN e, collect(DISTINCT other) AS neighbours, collect(r) AS edges
