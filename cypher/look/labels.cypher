RETURN COLLECT { MATCH (p:Property) WHERE p.id IN $properties RETURN [p.id, p.label] } AS names,
       COLLECT { MATCH (e:Entity) WHERE e.id IN $targets RETURN [e.id, e.label] } AS labels
