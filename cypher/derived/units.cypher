UNWIND $rows AS row
OPTIONAL MATCH (unit:Entity {id: row[0]})
RETURN row[0] AS id, unit.label AS label, head(COLLECT {
  MATCH (unit:Tracked)-[:ATTRIBUTE {property: row[1], best: true}]->(v:Value {kind: 'quantity'})
  RETURN v.text ORDER BY v.text
}) AS factor
