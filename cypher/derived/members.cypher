MATCH (e:Entity)-[r:ATTRIBUTE]->(class)
WHERE r.property IN $properties AND r.best = true AND (r.origin IN e.sources OR r.origin = $pin)
WITH e, toString(coalesce(class.id, class.text, '')) AS class WHERE $classes[class]
WITH e, collect(DISTINCT class) AS classes
RETURN collect([e.id, classes]) AS members
