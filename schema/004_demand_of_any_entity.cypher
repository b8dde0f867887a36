// Mentions have demand too, and whatever counts a log reads all that have some.
CREATE INDEX kbgraph_asked IF NOT EXISTS FOR (n:Entity) ON (n.demand);
