// What each origin says of these entities. An edge that names none of them is the user's own.
// Nulls are filled in by the caller, which does it faster.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WITH e, coalesce(e.sources, []) + $pin AS origins, e.sources[0] AS first
RETURN collect([
  e.id,
  [origin IN origins | [origin, e[$held + origin], e[$terms + origin]]],
  [(e)-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]->(t)
   WHERE r.origin = first OR r.origin IN origins | [
    r.origin, toStringOrNull(r.property), r.rank,
    CASE WHEN t:Entity THEN t.id
         ELSE [t.kind, toStringOrNull(t.text), CASE WHEN $whole THEN t.detail END] END,
    CASE WHEN $whole THEN r.statement_id END,
    CASE WHEN $whole THEN r.qualifiers END,
    CASE WHEN $whole THEN r.references END
  ]]
]) AS entities
