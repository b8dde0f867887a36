// The procedure stores a vector in half the room that SET takes.
UNWIND range(0, size($ids) - 1) AS i
MATCH (e:Entity {id: $ids[i]}) WHERE e:Tracked
SET e.kbgraph_text = $texts[i]
WITH e, i
CALL db.create.setNodeVectorProperty(e, 'kbgraph_vector', $vectors[i])
