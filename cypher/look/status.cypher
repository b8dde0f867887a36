// Counts come from the count store and the rest from indexes, so size hardly matters.
RETURN
  COUNT { (:Tracked) } AS tracked,
  COUNT { (:Entity) } AS entities,
  COUNT { ()-[:ATTRIBUTE]->() } AS statements,
  COUNT { (:Gone) } AS gone,
  COUNT { (e:Entity) WHERE e.named_at > 0 } + COUNT { (p:Property) WHERE p.named_at > 0 } AS names,
  COUNT { (e:Entity) WHERE e.named_at = 0 } AS unnamed,
  COUNT { (e:Entity) WHERE e.named_at IN [1, 2] } + COUNT { (p:Property) WHERE p.named_at IN [1, 2] } AS names_in_doubt,
  COUNT { (:Change) } AS changes,
  COUNT { (:Topic) } AS topics,
  COUNT { (:Model) } AS models,
  COUNT { (:Conflict) } AS conflicts,
  COUNT { (e:Tracked) WHERE e.held_back IS NOT NULL } AS held_back,
  head(COLLECT {
    MATCH (e:Tracked) WHERE e.checked_at IS NOT NULL
    WITH e ORDER BY e.checked_at DESC LIMIT 1 RETURN e.checked_at.epochSeconds
  }) AS newest,
  head(COLLECT {
    MATCH (e:Tracked) WHERE e.checked_at IS NOT NULL
    WITH e ORDER BY e.checked_at SKIP $half LIMIT 1 RETURN e.checked_at.epochSeconds
  }) AS median,
  head(COLLECT {
    MATCH (e:Tracked) WHERE e.checked_at IS NOT NULL
    WITH e ORDER BY e.checked_at LIMIT 1 RETURN e.checked_at.epochSeconds
  }) AS oldest,
  COLLECT {
    MATCH (run:Run) WHERE run.id IS NOT NULL
    WITH run ORDER BY run.id DESC LIMIT 5
    RETURN run {.id, .command, .origin, .outcome, .edited, at: toString(run.at)}
  } AS last_runs
