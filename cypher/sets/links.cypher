// The source's own statements, also those that a correction hides: a set follows the source.
UNWIND $ids AS id
MATCH (e:Entity {id: id}) WHERE $origin IN e.sources
RETURN collect([id, CASE WHEN $origin IN e.gone_from THEN e[$held] END, COLLECT {
  WITH e WHERE $properties IS NULL OR $properties <> []
  MATCH (e)-[r:ATTRIBUTE|SUPPRESSED_ATTRIBUTE {origin: $origin}]->(target)
  WHERE ($properties IS NULL OR r.property IN $properties) AND (target:Entity OR r.rank = 'preferred')
  RETURN [r.property, coalesce(r.rank, 'normal'), CASE WHEN target:Entity THEN target.id END]
}]) AS rows
