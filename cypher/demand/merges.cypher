// Each merged id, with the tracked entity that now answers for it.
MATCH (old:Entity) ((:!Tracked)-[:MERGED_INTO]->(:Entity)){1,20} (e:Tracked)
RETURN old.id AS old, e.id AS id
