// The entities that logs have given demand to.
MATCH (e:Entity&!Gone) WHERE e.demand IS NOT NULL AND e.demand > coalesce(e.demand_asked, -1)
RETURN collect(e.id) AS ids
