MATCH (e:Tracked) WHERE e.kbgraph_text IS NOT NULL
CALL (e) { REMOVE e.kbgraph_text, e.kbgraph_vector } IN TRANSACTIONS OF 10000 ROWS
