// The run with this id, or else the last that edited and is not an undo or undone.
// Nobody chose to make a refetch of `ask`, so it is never what they mean by the last.
MATCH (run:Run) WHERE run.id IS NOT NULL
  AND (run.id = $run OR ($run IS NULL AND run.edited > 0 AND NOT run.command IN ['undo', 'ask']
                         AND run.undone_by IS NULL))
WITH run ORDER BY run.id DESC LIMIT 1
RETURN run.id AS id, run.command AS command, run.origin AS origin, run.edited AS edited,
  run.began AS began, run.undone_by AS undone_by, run.undoes AS undoes,
  coalesce(run.pruned, false) AS pruned,
  run.command = 'load' AND NOT EXISTS {
    MATCH (earlier:Run {origin: run.origin, command: 'load', outcome: 'done'})
    WHERE earlier.id < run.id AND earlier.edited > 0 AND earlier.undone_by IS NULL
  } AS is_first_load,
  // The undos that stand: more than one, if the first was interrupted.
  COLLECT {
    MATCH (undo:Run {undoes: run.id}) WHERE undo.undone_by IS NULL RETURN undo.id
  } AS undos,
  head(COLLECT {
    MATCH (later:Run) WHERE $run IS NULL AND later.id > run.id AND later.command = 'ask'
      AND later.edited > 0 AND later.undone_by IS NULL
    RETURN later.id ORDER BY later.id DESC LIMIT 1
  }) AS passed_over
