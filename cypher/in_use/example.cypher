MATCH (from)-[r]->(to) WHERE elementId(r) = $ref
WITH from, r, to, CASE WHEN to:Value
  THEN head([key IN ['code', 'date', 'year', 'point', 'number', 'text'] WHERE to[key] IS NOT NULL])
  ELSE head([key IN ['label', 'name', 'id'] WHERE to[key] IS NOT NULL]) END AS key
RETURN coalesce(from.label, from.name, from.id) AS subject, r.kbgraph_from AS property,
       r.name AS name, CASE WHEN to:Value THEN key END AS leaf_key, to[key] AS value,
       to.unit_label AS unit, r[$qualifier] AS qualifier
