CREATE INDEX kbgraph_label IF NOT EXISTS FOR (n:Entity) ON (n.label);
CREATE INDEX kbgraph_code IF NOT EXISTS FOR (n:Value) ON (n.code);
CREATE INDEX kbgraph_date IF NOT EXISTS FOR (n:Value) ON (n.date);
CREATE INDEX kbgraph_year IF NOT EXISTS FOR (n:Value) ON (n.year);
CREATE POINT INDEX kbgraph_point IF NOT EXISTS FOR (n:Value) ON (n.point);
CREATE FULLTEXT INDEX kbgraph_names IF NOT EXISTS FOR (n:Entity) ON EACH [n.label, n.names];
CREATE INDEX kbgraph_start_time IF NOT EXISTS FOR ()-[r:ATTRIBUTE]-() ON (r.property, r.start_time);
CREATE INDEX kbgraph_subject IF NOT EXISTS FOR ()-[r:ATTRIBUTE]-() ON (r.subject, r.property);
