// The stored changes of these entities, as columns. `change_of` counts from 0 in `ids`.
UNWIND range(0, size($ids) - 1) AS i
MATCH (:Entity {id: $ids[i]})-[:CHANGED]->(change:Change) WHERE change.origin <> $pin
RETURN collect(i) AS change_of, collect(change.at.epochSeconds) AS at,
  collect(change.kind = 'source') AS found, collect(coalesce(change.edits, '[]')) AS edits
