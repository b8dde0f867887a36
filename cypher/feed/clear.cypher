// Only what was in doubt is written.
UNWIND $ids AS id
OPTIONAL MATCH (e:Entity {id: id})
OPTIONAL MATCH (p:Property {id: id})
FOREACH (n IN [n IN [e, p] WHERE n.named_at <= $waiting] | SET n.named_at = $at)
FOREACH (_ IN CASE WHEN $source IN e.sources AND e[$level] IS NULL THEN [1] END | SET e[$level] = $at)
