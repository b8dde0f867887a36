// These entities' statements whose values are entities, as columns.
UNWIND $ids AS id
MATCH (:Entity {id: id})-[statement:ATTRIBUTE]->(target:Entity)
WITH id, statement, coalesce(head([(target)-[:MERGED_INTO]->(heir) | heir.id]), target.id) AS value
RETURN collect(id) AS subjects, collect(statement.property) AS properties,
  collect(value) AS values, collect(coalesce(statement.qualifiers, '')) AS qualifiers
