// Move entities to their subtopics. A group is [subtopic id, [[entity id, fingerprint], ...]].
UNWIND $groups AS group
MATCH (topic:Topic {id: group[0]})
UNWIND group[1] AS member
MATCH (e:Entity {id: member[0]})
CALL (e) {
  MATCH (e)-[old:IN_TOPIC]->()
  DELETE old
}
CREATE (e)-[:IN_TOPIC {fingerprint: member[1]}]->(topic)
