// An entity's statements, best first. A merged id answers with the entity that took it over.
// :param id => "Q42" (example)
MATCH (:Entity {id: $id}) ((:!Tracked)-[:MERGED_INTO]->()){0,20} (e:Tracked)
MATCH (e)-[r:ATTRIBUTE]->(value)
// A statement keeps the target that the source gave it, which may since have been merged.
WITH e, r, coalesce(head(COLLECT {
  MATCH (value) ((:!Tracked)-[:MERGED_INTO]->()){1,20} (end)
  WHERE NOT EXISTS { (end:!Tracked)-[:MERGED_INTO]->() } RETURN end
}), value) AS value
RETURN e.id AS entity, r.property AS property, r.name AS name,
       coalesce(value.text, value.label, value.id) AS value, value.id AS value_id,
       r.best AS best, r.origin AS origin
ORDER BY name, best DESC, value
