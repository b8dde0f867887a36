// We hold the lease, so a run that still reads as running was killed.
CALL () {
  MATCH (last:Run) WHERE last.id IS NOT NULL
  WITH last ORDER BY last.id DESC LIMIT 1
  SET last.outcome = replace(last.outcome, 'running', 'killed')
  RETURN coalesce(max(last.id), 0) + 1 AS id
}
CREATE (run:Run {id: id, outcome: 'running', batches: 0, edited: 0, began: 0})
SET run += $properties
RETURN run.id AS id
