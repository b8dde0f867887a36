// The run with this id, or else the last that edited and is not an undo or undone.
MATCH (run:Run) WHERE run.id IS NOT NULL
  AND (run.id = $run OR ($run IS NULL AND run.edited > 0 AND run.command <> 'undo'
                         AND run.undone_by IS NULL))
RETURN run.id AS id, run.command AS command, run.origin AS origin, run.edited AS edited,
       run.began AS began, run.undone_by AS undone_by, coalesce(run.pruned, false) AS pruned
ORDER BY run.id DESC LIMIT 1
