UNWIND $ids AS id
OPTIONAL MATCH (e:Entity {id: id})
OPTIONAL MATCH (p:Property {id: id})
FOREACH (n IN [n IN [e, p] WHERE n.named_at > $doubted] | SET n.named_at = $doubted)
FOREACH (_ IN CASE WHEN e[$level] IS NOT NULL THEN [1] END | SET e[$level] = null)
