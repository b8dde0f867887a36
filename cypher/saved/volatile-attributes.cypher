// The attributes that change most often at the source.
MATCH (e:Entity)-[:CHANGED]->(change:Change {kind: 'source'})
UNWIND change.attributes AS attribute
WITH attribute, count(*) AS changes, count(DISTINCT e) AS entities
ORDER BY changes DESC, attribute LIMIT 20 /* $limit */
OPTIONAL MATCH (p:Property {id: attribute})
RETURN attribute, coalesce(p.label, attribute) AS name, changes, entities
ORDER BY changes DESC, attribute
