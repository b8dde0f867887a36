UNWIND $ids AS id
MATCH (e:Entity {id: id}) WHERE $origin IN e.sources
RETURN count(e) AS held, count(CASE WHEN NOT $origin IN coalesce(e.gone_from, []) THEN 1 END) AS tracked
