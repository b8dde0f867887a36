// One page of what the linker knows of the tracked entities, as columns.
MATCH (e:Entity) WHERE e.id > $after AND e:Tracked
WITH e ORDER BY e.id LIMIT $page
RETURN collect(e.id) AS ids,
  collect(coalesce(e.label, '')) AS label,
  collect(coalesce(e.aliases, [])) AS aliases,
  collect(coalesce(e.terms, '{}')) AS terms,
  collect(coalesce(e.description, '')) AS description,
  collect(COLLECT {
    MATCH (e)-[:ATTRIBUTE]->(other:Entity) WHERE other.label IS NOT NULL
    RETURN other.label LIMIT 20
  }) AS neighbours,
  collect(coalesce(toFloat(e.popularity), 0.0)) AS popularity,
  collect(COUNT { (e)<-[:ATTRIBUTE]-() }) AS links_in
