UNWIND $rows AS row
MATCH (p:Property {id: row.id})
SET p.description = row.description
