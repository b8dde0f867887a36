UNWIND $ids AS id
MATCH (e:Entity {id: id})
RETURN id, e[$checked] AS checked,
  e {.checks, .changes, .changed_since, .changed_last_window, .pruned_to, .demand, .demand_asked,
     demand_at: e.demand_at.epochSeconds} AS books
