// These entities' statements whose values are entities or times.
UNWIND $ids AS id
MATCH (:Entity {id: id})-[r:ATTRIBUTE]->(target)
WHERE target:Entity OR target.kind = 'time'
RETURN collect(
  [id, r.property, coalesce(r.qualifiers, ''),
   coalesce(r.best, true) AND coalesce(r.end_time, r.end_year, r.ended) IS NULL]
  + CASE WHEN target:Entity
    THEN ['entity', coalesce(head([(target)-[:MERGED_INTO]->(heir) | heir.id]), target.id)]
    ELSE ['time', coalesce(target.text, ''), coalesce(target.detail, '')] END
) AS rows
