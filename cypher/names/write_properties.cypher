UNWIND $rows AS row
MERGE (p:Property {id: row.id})
SET p += row
