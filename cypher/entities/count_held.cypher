MATCH (e:Tracked) WHERE $origin IN e.sources AND NOT $origin IN coalesce(e.gone_from, [])
RETURN count(e) AS count
