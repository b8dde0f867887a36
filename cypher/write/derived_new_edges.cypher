// A type is a value here, so no name ever becomes Cypher.
UNWIND $rows AS row
MATCH (e)-[r]->(target) WHERE elementId(r) = row.ref
CREATE (e)-[:$(row.type) {kbgraph_from: r.property}]->(target)
