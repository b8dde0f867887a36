// For each of these ids, the labels of some entities that it links to.
UNWIND $ids AS id
OPTIONAL MATCH (e:Entity {id: id})
RETURN collect(COLLECT {
  MATCH (e)-[:ATTRIBUTE]->(other:Entity) WHERE other.label IS NOT NULL
  RETURN other.label LIMIT $most
}) AS neighbours
