"""A large first load into the private server, by Neo4j's importer and not over Bolt."""
