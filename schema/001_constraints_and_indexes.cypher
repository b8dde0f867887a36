CREATE CONSTRAINT kbgraph_marker IF NOT EXISTS FOR (n:Kbgraph) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT kbgraph_lease IF NOT EXISTS FOR (n:KbgraphLease) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT kbgraph_entity IF NOT EXISTS FOR (n:Entity) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT kbgraph_property IF NOT EXISTS FOR (n:Property) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT kbgraph_run IF NOT EXISTS FOR (n:Run) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT kbgraph_topic IF NOT EXISTS FOR (n:Topic) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT kbgraph_model IF NOT EXISTS FOR (n:Model) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT kbgraph_log IF NOT EXISTS FOR (n:Log) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT kbgraph_story IF NOT EXISTS FOR (n:Story) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT kbgraph_scene IF NOT EXISTS FOR (n:Scene) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT kbgraph_story_thing IF NOT EXISTS FOR (n:StoryThing) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT kbgraph_suggestion IF NOT EXISTS FOR (n:Suggestion) REQUIRE n.id IS UNIQUE;

// The scheduler reads only the heads of these three.
CREATE INDEX kbgraph_priority IF NOT EXISTS FOR (n:Tracked) ON (n.priority);
CREATE INDEX kbgraph_demand IF NOT EXISTS FOR (n:Tracked) ON (n.demand);
CREATE INDEX kbgraph_checked_at IF NOT EXISTS FOR (n:Tracked) ON (n.checked_at);

CREATE INDEX kbgraph_probability IF NOT EXISTS FOR (n:Tracked) ON (n.update_probability);
CREATE INDEX kbgraph_label_key IF NOT EXISTS FOR (n:Entity) ON (n.label_key);
CREATE INDEX kbgraph_named_at IF NOT EXISTS FOR (n:Entity) ON (n.named_at);
CREATE INDEX kbgraph_held_back IF NOT EXISTS FOR (n:Tracked) ON (n.held_back);
