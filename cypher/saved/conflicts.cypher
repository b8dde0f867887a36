// Where a source disagrees with your pins and suppressions.
MATCH (e:Entity)-[:HAS_CONFLICT]->(conflict:Conflict)
OPTIONAL MATCH (p:Property {id: conflict.property})
RETURN e.id AS id, e.label AS label, conflict.property AS property,
       coalesce(p.label, conflict.property) AS name,
       conflict.ours AS ours, conflict.theirs AS theirs, conflict.origin AS origin
ORDER BY id, property
