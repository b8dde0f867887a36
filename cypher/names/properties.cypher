MATCH (p:Property)
RETURN collect([p.id, p.label, p.datatype, p.named_at, p.type, p.key]) AS properties
