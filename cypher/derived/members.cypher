MATCH (e:Entity)-[r:ATTRIBUTE]->(class)
WHERE r.property IN $properties AND $classes[toString(coalesce(class.id, class.text, ''))]
RETURN collect(DISTINCT e.id) AS ids
