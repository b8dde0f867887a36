// The entities that have been asked about, as columns.
MATCH (e:Tracked) WHERE e.demand IS NOT NULL
RETURN collect(e.id) AS ids, collect(e.demand) AS demand,
  collect(coalesce(e.demand_at.epochSeconds, 0)) AS demand_at
