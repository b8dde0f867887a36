// The last check before the cut stays, as the start of the history that remains.
MATCH (e:Tracked|Gone) WHERE e.checks[1] <= $before
CALL (e) {
  WITH size([check IN e.checks WHERE check <= $before]) - 1 AS dropped
  SET e.checks = e.checks[dropped..]
  SET e.pruned_to = e.checks[0],
      e.changes = COUNT {
        (e)-[:CHANGED]->(change:Change {kind: 'source'}) WHERE change.at.epochSeconds > e.checks[0]
      }
} IN TRANSACTIONS OF 20000 ROWS
