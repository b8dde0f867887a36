// An edge that names none of the entity's sources is the user's own, and is left alone.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WITH e, coalesce(e.sources, []) + $pin AS origins
RETURN e.id AS id, e.label AS label, e.description AS description, e.pruned_to AS pruned_to,
  [origin IN origins | [origin, e['held:' + origin], e['terms:' + origin]]] AS copies,
  COLLECT {
    MATCH (e)-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE|RETIRED_ATTRIBUTE]->(t)
    WHERE r.origin IN origins OR (r:RETIRED_ATTRIBUTE AND r.origin IS NOT NULL)
    RETURN [
      elementId(r), elementId(t), type(r), r.origin, r.best, t.written, r.property,
      CASE WHEN t:Entity THEN ['entity', t.id]
           ELSE [t.kind, coalesce(toStringOrNull(t.text), ''), coalesce(t.detail, '')] END,
      coalesce(r.statement_id, ''), r.rank, coalesce(r.qualifiers, ''), coalesce(r.references, '')
    ]
  } AS edges
