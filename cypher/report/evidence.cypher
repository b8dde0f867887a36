// What the report's estimates can rest on, and when the graph was last written or checked.
RETURN
  EXISTS { (e:Tracked) WHERE e.demand > 0 } AS has_log,
  EXISTS { (e:Tracked) WHERE size(e.checks) > 1 } AS has_history,
  COUNT { (e:Tracked) WHERE e.predicted_update IS NOT NULL } AS scored,
  COUNT { (e:Tracked) WHERE e.predicted_update } AS flagged,
  head(COLLECT {
    CALL () {
      MATCH (run:Run) RETURN max(run.at) AS at
      UNION
      MATCH (e:Tracked) WHERE e.checked_at IS NOT NULL
      RETURN e.checked_at AS at ORDER BY at DESC LIMIT 1
    }
    RETURN max(at).epochSeconds
  }) AS written_at
