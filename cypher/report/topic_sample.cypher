// Entities with their first-level topic. Fingerprints are hashes, so the lowest are a fair sample.
MATCH (e:Tracked)-[placed:IN_TOPIC]->(subtopic)
WITH e, subtopic ORDER BY placed.fingerprint LIMIT $size
MATCH (subtopic)-[:PART_OF]->(topic)
RETURN e.id AS id, topic.id + ' ' + topic.name AS topic
