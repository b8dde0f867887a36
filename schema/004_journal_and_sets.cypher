CREATE CONSTRAINT kbgraph_journal IF NOT EXISTS FOR (n:KbgraphJournal) REQUIRE n.number IS UNIQUE;
CREATE CONSTRAINT kbgraph_source IF NOT EXISTS FOR (n:KbgraphSource) REQUIRE n.id IS UNIQUE;
