MATCH ()-[:NAME {kbgraph_from: $property}]->(class)
WITH class, count(*) AS size
WITH toString(CASE WHEN class:Entity THEN class.id ELSE class.text END) AS id,
     toStringOrNull(class.label) AS label, sum(size) AS size
WHERE 0 < size(id) <= 1000
RETURN id, label, size ORDER BY id IN $wanted DESC, size DESC LIMIT 5000 + size($wanted)
