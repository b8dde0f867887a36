// Make or rename the topics of both levels.
UNWIND $tree AS topic
MERGE (parent:Topic {id: topic.id})
SET parent.name = topic.name, parent.keywords = topic.keywords
FOREACH (subtopic IN topic.children |
  MERGE (child:Topic {id: subtopic.id})
  SET child.name = subtopic.name, child.keywords = subtopic.keywords
  MERGE (child)-[:PART_OF]->(parent)
)
