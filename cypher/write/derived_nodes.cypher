UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
SET e += row.set, e:$(row.add)
REMOVE e:$(row.remove)
