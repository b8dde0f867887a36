// From the count store.
MATCH ()-[r:NAME]->() RETURN count(r) AS size
