UNWIND $ids AS id
MATCH (:Entity {id: id})<-[:MERGED_INTO*1..5]-(old:Entity)
RETURN collect(DISTINCT old.id) AS ids
