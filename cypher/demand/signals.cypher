// One page of the tracked entities' demand and prominence, as columns.
MATCH (e:Entity) WHERE e.id > $after AND e:Tracked
WITH e ORDER BY e.id LIMIT $page
RETURN collect(e.id) AS ids,
  collect(COUNT { (e)<-[:ATTRIBUTE]-() }) AS links_in,
  collect(COUNT { (e)-[:ATTRIBUTE]->() }) AS statements,
  collect(coalesce(toFloat(e.popularity), 0.0)) AS popularity,
  collect(coalesce(e.demand, 0.0)) AS demand,
  collect(coalesce(e.demand_at.epochSeconds, 0)) AS demand_at,
  collect(coalesce(head([(e)-[:IN_TOPIC]->(topic) | topic.id]), '')) AS topic
