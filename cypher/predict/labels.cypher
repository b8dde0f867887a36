UNWIND $ids AS id
MATCH (e:Entity {id: id}) WHERE e.label IS NOT NULL
RETURN collect(id) AS ids, collect(toString(e.label)) AS labels
