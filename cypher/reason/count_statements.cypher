MATCH ()-[r:ATTRIBUTE]->()
RETURN count(r) AS count
