MATCH (e:Tracked)
RETURN collect([e.id, e.label, [coalesce(e.label, e.id)] + coalesce(e.aliases, [])]) AS rows
