"""Where entities come from: files and live Wikibases. Nothing here touches Neo4j."""
