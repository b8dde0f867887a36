// Indexes answer each of these, so every command that writes can afford to ask.
RETURN EXISTS { (e:Tracked) WHERE e.checked_at > $now }
  OR EXISTS {
    MATCH (e:Tracked) WHERE e.demand IS NOT NULL
    WITH e ORDER BY e.demand DESC LIMIT 1
    WITH e WHERE e.demand_at > $now RETURN e
  }
  OR EXISTS {
    MATCH (run:Run) WHERE run.id IS NOT NULL
    WITH run ORDER BY run.id DESC LIMIT 20
    WITH run WHERE run.at > $now RETURN run
  }
  OR EXISTS { (model:Model) WHERE model.trained_at > $now } AS found
