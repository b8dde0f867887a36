// A holding names its state only when that is not "tracked".
MATCH (e:Tracked) WHERE NOT e[$held] CONTAINS '"state":'
RETURN count(e) AS count
