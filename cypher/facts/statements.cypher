// A statement keeps the target that the source gave it, which may since have been merged.
UNWIND $refs AS ref
MATCH (e:Entity)-[r:ATTRIBUTE]->(given) WHERE elementId(r) = ref
WITH ref, e, r, coalesce(head(COLLECT {
  MATCH (given) ((:!Tracked)-[:MERGED_INTO]->()){1,20} (end)
  WHERE NOT EXISTS { (end:!Tracked)-[:MERGED_INTO]->() } RETURN end
}), given) AS t
RETURN collect([
  ref, e.id, toStringOrNull(e.label), CASE WHEN r.origin <> $pin THEN e.revision END,
  e.checked_at.epochSeconds, r.property, toString(coalesce(r.name, r.property)),
  CASE WHEN t:Entity THEN toStringOrNull(t.label) END,
  CASE WHEN t:Entity THEN ['entity', t.id]
       ELSE [coalesce(t.kind, 'text'), coalesce(toStringOrNull(t.text), ''), coalesce(t.detail, '')] END,
  coalesce(r.qualifiers, '')
]) AS statements
