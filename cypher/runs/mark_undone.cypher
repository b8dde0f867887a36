// Where these runs were themselves undos, what they took back stands again.
MATCH (run:Run) WHERE run.id IN $runs
SET run.undone_by = $by
WITH run
MATCH (redone:Run {id: run.undoes})
REMOVE redone.undone_by
