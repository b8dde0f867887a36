MATCH (e:Tracked)
RETURN count(e) AS count
