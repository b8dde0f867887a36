// An edge that names none of the entity's sources is the user's own, and is left alone.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WITH e, coalesce(e.sources, []) + $pin AS origins
RETURN e.id AS id, [key IN $shown | e[key]] AS shown, e.pruned_to AS pruned_to,
  [origin IN origins | [origin, e[$held + origin], e[$terms + origin]]] AS copies,
  COLLECT {
    WITH e, origins WHERE $edges
    MATCH (e)-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE|RETIRED_ATTRIBUTE]->(t)
    WHERE r.origin IN origins OR (r:RETIRED_ATTRIBUTE AND r.origin IS NOT NULL)
    RETURN [
      elementId(r), elementId(t), type(r), r.origin, r.best, t.written,
      CASE WHEN t:Entity THEN [] ELSE [key IN $natives | t[key]] END,
      coalesce(toStringOrNull(r.property), ''),
      CASE WHEN t:Entity THEN ['entity', t.id]
           ELSE [coalesce(t.kind, 'text'), coalesce(toStringOrNull(t.text), ''), coalesce(t.detail, '')] END,
      coalesce(r.statement_id, ''), coalesce(r.rank, 'normal'), coalesce(r.qualifiers, ''),
      coalesce(r.references, '')
    ]
  } AS edges
