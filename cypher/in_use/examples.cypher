UNWIND $rows AS row
MATCH (from)-[r]->(to) WHERE elementId(r) = row[1]
WITH row, from, r, to, CASE WHEN to:Value
  THEN head([key IN ['code', 'date', 'year', 'point', 'number', 'text'] WHERE to[key] IS NOT NULL])
  ELSE head([key IN ['label', 'name', 'id'] WHERE to[key] IS NOT NULL]) END AS key
RETURN row[0] AS name, {
  subject: coalesce(from.label, from.name, from.id), property: r.kbgraph_from, name: r.name,
  leaf_key: CASE WHEN to:Value THEN key END, value: to[key], unit: to.unit_label,
  qualifier: r[row[0]]
} AS example
