// Set each topic's size, and delete those that have no entity.
MATCH (topic:Topic)
WITH topic, [(child)-[:PART_OF]->(topic) | child] + topic AS family
SET topic.size = reduce(size = 0, member IN family | size + COUNT { (member)<-[:IN_TOPIC]-() })
WITH topic WHERE topic.size = 0
DETACH DELETE topic
