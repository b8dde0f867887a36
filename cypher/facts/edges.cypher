// Enough of each statement to rank it: all from some entities, a sample of those to some, and
// those that are listed. Each row begins with the entity that it was read for.
CALL () {
  UNWIND $from AS id
  MATCH (:Entity {id: id})-[r:ATTRIBUTE]->(other)
  RETURN id, false AS incoming, r, other
  UNION ALL
  UNWIND $to AS id
  CALL (id) { MATCH (:Entity {id: id})<-[r:ATTRIBUTE]-(other) RETURN r, other LIMIT $sample }
  RETURN id, true AS incoming, r, other
  UNION ALL
  UNWIND $listed AS ref
  MATCH (other)-[r]->(e) WHERE elementId(r) = ref
  RETURN e.id AS id, true AS incoming, r, other
}
WITH * WHERE r.property IS :: STRING NOT NULL AND (NOT incoming OR other:Tracked)
RETURN collect([
  id, incoming, elementId(r), r.property, toString(coalesce(r.name, r.property)), other.id,
  coalesce(r.best, true),
  CASE WHEN r.qualifiers IS NOT NULL THEN [
    coalesce(r.start_time.year + r.start_time.ordinalDay / 367.0, r.start_year),
    coalesce(r.end_time.year + r.end_time.ordinalDay / 367.0, r.end_year),
    coalesce(r.point_in_time.year + r.point_in_time.ordinalDay / 367.0, r.year),
    NOT coalesce(r.ended, coalesce(r.ended_by, r.end_time) < $today, r.end_year < $today.year, false)
      AND NOT coalesce(r.start_time > $today, r.point_in_time > $today, false)
  ] END,
  CASE WHEN other:Entity THEN 'entity' WHEN other.code IS NULL THEN other.kind ELSE 'code' END,
  labels(other), COUNT { (other)<-[:ATTRIBUTE]-() }
]) AS edges
