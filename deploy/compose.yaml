# folkgraph beside the official Neo4j. It starts only when both secrets are set: see docs/operations/deployment.md.
name: folkgraph

services:
  neo4j:
    image: neo4j:5.26.30
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it in deploy/.env}
      # Neo4j's defaults send reports out.
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-1g}
      NEO4J_server_memory_pagecache_size: ${NEO4J_PAGE_CACHE:-512m}
      # Ranks are rewritten often, and would leave gigabytes of logs.
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
    ports:
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j-data:/data
      - neo4j-logs:/logs
    healthcheck:
      # It opens the Bolt port. Podman would split the command at a space.
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/7687"]
      interval: 5s
      start_period: 5m
    stop_grace_period: 2m

  folkgraph:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it in deploy/.env}
      FOLKGRAPH_TOKEN: ${FOLKGRAPH_TOKEN:?set it in deploy/.env}
      FOLKGRAPH_READ_TOKEN: ${FOLKGRAPH_READ_TOKEN:-}
      FOLKGRAPH_SERVE_METHOD: ${FOLKGRAPH_SERVE_METHOD:-}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - folkgraph-home:/var/lib/folkgraph
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Requests under way get 10 seconds.
    stop_grace_period: 20s

volumes:
  neo4j-data:
  neo4j-logs:
  folkgraph-home:
