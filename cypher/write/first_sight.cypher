UNWIND range(0, size($ids) - 1) AS i
MERGE (e:Entity {id: $ids[i]})
SET e += $properties[i], e += $shared, e:Tracked
// An id that was once merged or renamed away now stands for itself.
FOREACH (old IN [(e)-[r:MERGED_INTO]->() | r] | DELETE old)
