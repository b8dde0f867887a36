CALL () {
  MATCH (e:Entity) WHERE e.id > $after RETURN e.id AS id ORDER BY id LIMIT $limit
  UNION
  MATCH (p:Property) WHERE p.id > $after RETURN p.id AS id ORDER BY id LIMIT $limit
}
WITH id ORDER BY id LIMIT $limit
RETURN collect(id) AS ids
