// The next tracked entities in order of id, with their texts.
MATCH (e:Entity) USING INDEX e:Entity(id)
WHERE e.id > $after AND e:Tracked
WITH e ORDER BY e.id LIMIT $size
RETURN collect([
  e.id, e.summary, e.description, e.label, e.terms,
  head([(e)-[placed:IN_TOPIC]->() | placed.fingerprint])
]) AS rows
