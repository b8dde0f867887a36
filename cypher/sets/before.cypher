MATCH (run:Run) WHERE run.id IN $runs AND run.sets_before IS NOT NULL
RETURN run.sets_before AS patch ORDER BY run.id DESC
