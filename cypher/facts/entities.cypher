// Entities, each with its checks, and with the size of every node that stands for it.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
RETURN e.id, toStringOrNull(e.label), toStringOrNull(e.description),
  [name IN [] + coalesce(e.aliases, []) | toString(name)], e:Tracked, e.revision,
  e.checked_at.epochSeconds, e.held_back IS NOT NULL,
  [source IN coalesce(e.sources, []) | [source, coalesce(e[$checked + source], 0)]],
  e.change_rate, coalesce(e.changes, 0), coalesce(size(e.checks), 0),
  coalesce(e.checks[-1] - e.checks[0], 0),
  COLLECT {
    MATCH (e) (()<-[:MERGED_INTO]-(:!Tracked)){0,20} (same)
    RETURN [same.id, COUNT { (same)<-[:ATTRIBUTE]-() }] LIMIT 20
  }
