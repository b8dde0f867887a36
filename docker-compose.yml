# The private server's Neo4j version, for those who prefer Docker. See docs/production.md.
services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    ports:
      - "127.0.0.1:${KBGRAPH_HTTP_PORT:-7474}:7474"
      - "127.0.0.1:${KBGRAPH_BOLT_PORT:-7687}:7687"
    environment:
      NEO4J_AUTH: "neo4j/${KBGRAPH_NEO4J_PASSWORD:?set it to a password of 8 characters or more}"
      NEO4J_server_bolt_advertised__address: "localhost:${KBGRAPH_BOLT_PORT:-7687}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_PLUGINS: '["apoc"]'
      NEO4J_dbms_security_procedures_unrestricted: "*"
      # The part of APOC that the private server has. The letters let in other plugins.
      NEO4J_dbms_security_procedures_allowlist: >-
        apoc.meta.cypher.*, apoc.meta.data, apoc.meta.graph, apoc.meta.graphSample,
        apoc.meta.nodes.count, apoc.meta.nodeTypeProperties, apoc.meta.relTypeProperties,
        apoc.meta.schema, apoc.meta.stats, apoc.meta.subGraph, apoc.text.*, apoc.coll.*,
        apoc.map.*, apoc.path.*, apoc.paths.*, apoc.convert.from*, apoc.convert.get*,
        apoc.convert.to*, apoc.version, apoc.any.property, apoc.schema.nodes,
        apoc.schema.properties.distinct, b*, c*, d*, e*, f*, g*, h*, i*, j*, k*, l*, m*, n*,
        o*, p*, q*, r*, s*, t*, u*, v*, w*, x*, y*, z*
    volumes:
      - graph:/data
      - ./plugins:/plugins
    healthcheck:
      test: ["CMD", "bash", "-c", ": < /dev/tcp/127.0.0.1/7687"]
      interval: 10s
      start_period: 2m

  # Follows the sources that were loaded into that server: docker compose --profile watch up -d
  # Any other command runs as: docker compose run --rm watch status
  watch:
    profiles: [watch]
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      KBGRAPH_NEO4J_URI: bolt://neo4j:7687
      KBGRAPH_NEO4J_PASSWORD: ${KBGRAPH_NEO4J_PASSWORD:?set it to a password of 8 characters or more}
      # These are passed on if they are set.
      KBGRAPH_CONTACT:
      KBGRAPH_TOKEN:
      KBGRAPH_BOT_USER:
      KBGRAPH_BOT_PASSWORD:
      KBGRAPH_BOT_WIKI:
    volumes:
      - home:/home/kbgraph

volumes:
  graph:
  home:
