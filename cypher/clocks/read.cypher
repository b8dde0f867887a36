MATCH (e:Entity) WHERE e.checks IS NOT NULL
  AND (e.checks[-1] > $now OR e.checked_at.epochSeconds > $now
       OR any(origin IN e.sources WHERE e[$checked + origin] > $now))
RETURN e.id AS id, e.checks AS checks,
       [origin IN e.sources | [origin, e[$held + origin], e[$checked + origin]]] AS states
