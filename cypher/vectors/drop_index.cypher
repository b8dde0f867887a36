DROP INDEX kbgraph_text IF EXISTS
