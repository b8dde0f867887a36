// The texts of the given entities, in the given order.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
RETURN collect([e.id, e.summary, e.description, e.label, e.terms]) AS rows
