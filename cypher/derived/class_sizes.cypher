MATCH ()-[:INSTANCE_OF {kbgraph_from: $property}]->(class)
WITH toString(CASE WHEN class:Entity THEN class.id ELSE class.text END) AS id,
     toStringOrNull(class.label) AS label, count(*) AS size
WHERE 0 < size(id) <= 1000
RETURN id, label, size ORDER BY size DESC LIMIT 5000
