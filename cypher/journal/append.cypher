// The marker's lock is held until the commit, so the numbers are in the order of the commits.
MATCH (marker:Kbgraph)
SET marker.journal = coalesce(marker.journal, 0) + 1
WITH marker, head(COLLECT {
  MATCH (run:Run) WHERE run.id IS NOT NULL RETURN run ORDER BY run.id DESC LIMIT 1
}) AS run
CREATE (:KbgraphJournal {number: marker.journal, token: left(randomUUID(), 8), size: $size,
                         entries: $entries, run: run.id, at: coalesce(run.at.epochSeconds, 0)})
