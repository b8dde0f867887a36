MATCH path = (:Entity {id: $id}) ((gone:!Tracked)-[:MERGED_INTO]->(:Entity)){1,20} (e:Entity)
RETURN e.id AS id
ORDER BY length(path) DESC LIMIT 1
