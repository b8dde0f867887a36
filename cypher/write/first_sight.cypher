UNWIND range(0, size($ids) - 1) AS i
MERGE (e:Entity {id: $ids[i]})
// What described it as a mention must not pass for the user's own words.
SET e.description = CASE WHEN e.kbgraph_derived CONTAINS 'description=' THEN null ELSE e.description END
SET e += $properties[i], e += $shared, e:Tracked
// An id that was once merged or renamed away now stands for itself.
FOREACH (old IN [(e)-[r:MERGED_INTO]->() | r] | DELETE old)
