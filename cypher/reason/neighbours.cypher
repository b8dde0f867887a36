// The tracked entities that these link to, and some of those that link to each: a hub has too many.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
CALL (e) {
  MATCH (e)-[:ATTRIBUTE]->(other:Tracked) RETURN other
  UNION ALL
  MATCH (e)<-[:ATTRIBUTE]-(other:Tracked) RETURN other LIMIT $inward
}
RETURN collect(DISTINCT other.id) AS ids
