// The last sync, and what it counted. One that did not end has no counts.
MATCH (run:Run) WHERE run.id IS NOT NULL AND run.command = 'sync'
WITH run ORDER BY run.id DESC LIMIT 1
RETURN run.at.epochSeconds AS at, run.outcome AS outcome, run.changed + run.unchanged AS checked,
       run.changed AS changed, run.undone_by IS NOT NULL AS undone
