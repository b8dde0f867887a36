// The node keeps its history and the user's data. Its old id stays, and leads to it.
// If it goes back to a former id, it swaps ids with the node that stood for that one.
UNWIND $rows AS row
MATCH (e:Entity {id: row.old})
OPTIONAL MATCH (alias:Entity {id: row.new})-[:MERGED_INTO]->(e)
REMOVE alias.id
SET e.id = row.new
SET alias.id = row.old
MERGE (former:Entity {id: row.old})
MERGE (former)-[:MERGED_INTO]->(e)
