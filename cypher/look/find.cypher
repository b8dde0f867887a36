// An id wins over a tracked entity's label, and that over the label of a mere mention.
CALL () {
  MATCH (e:Entity) WHERE e.id IN $ids RETURN e, CASE e.id WHEN $ids[0] THEN 0 ELSE 1 END AS rank
  UNION ALL
  MATCH (e:Entity {label_key: $key}) RETURN e, CASE WHEN e:Tracked THEN 2 ELSE 3 END AS rank
}
RETURN rank, e.id AS id, e.description AS about
ORDER BY rank, size(id), id LIMIT 20
