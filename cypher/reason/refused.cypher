// Values that a source or the user has said are wrong.
UNWIND $ids AS id
MATCH (:Entity {id: id})-[statement:DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]->(target:Entity)
RETURN id, statement.property AS property, target.id AS value
