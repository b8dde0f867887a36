// Entities whose corrections a merge may have left behind: their own, or that of what they hide.
CALL () {
  MATCH (e:Gone)-[:MERGED_INTO]->()
  WHERE e[$pinned] IS NOT NULL OR EXISTS { (e)-[:ATTRIBUTE {origin: $pin}]->() }
  RETURN e
  UNION
  MATCH (e:Tracked)-[:SUPPRESSED_ATTRIBUTE]->(:Entity)-[:MERGED_INTO]->() RETURN e
  UNION
  UNWIND $ids AS id
  MATCH (e:Entity {id: id}) RETURN e
}
RETURN collect(e.id) AS ids
