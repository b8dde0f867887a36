MATCH (run:Run) WHERE run.id IN $runs AND run.source_before IS NOT NULL
  AND NOT EXISTS {
    MATCH (later:Run {origin: $origin})
    WHERE later.id > run.id AND later.source_before IS NOT NULL AND later.undone_by IS NULL
      AND later.command <> 'undo'
  }
RETURN run.source_before AS before
