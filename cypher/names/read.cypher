// A node with `named_at` is one that a wiki names.
UNWIND $ids AS id
OPTIONAL MATCH (e:Entity {id: id}) WHERE e.named_at IS NOT NULL AND e.sources IS NULL
OPTIONAL MATCH (p:Property {id: id})
WITH id, e, p WHERE e IS NOT NULL OR p IS NOT NULL
RETURN id, properties(e), head([(e)-[:MERGED_INTO]->(target) | target.id]), p {.label, .description}
