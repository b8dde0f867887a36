// The topics, each followed by its subtopics.
MATCH (topic:Topic)
OPTIONAL MATCH (topic)-[:PART_OF]->(parent:Topic)
RETURN topic.id AS id, topic.name AS name, topic.size AS size, parent.id AS parent,
  topic.keywords AS keywords
ORDER BY id
