// Values that a source or the user has said are wrong, and attributes that have no known value.
UNWIND $ids AS id
MATCH (:Entity {id: id})-[statement:DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]->(target:Entity)
RETURN id, statement.property AS property,
  coalesce(head([(target)-[:MERGED_INTO]->(heir) | heir.id]), target.id) AS value
UNION
UNWIND $ids AS id
MATCH (:Entity {id: id})-[statement:ATTRIBUTE]->(target:Value)
WHERE target.kind IN ['novalue', 'somevalue']
RETURN id, statement.property AS property, null AS value
