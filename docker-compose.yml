# `make up` writes .env with random passwords, and starts this. See docs/operators/compose.md.
name: hackles

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-settings: &settings
  HACKLES_KAFKA: kafka:9092
  # Within the containers' own network, for Prometheus. The port is not published.
  HACKLES_METRICS_HOST: 0.0.0.0
  HACKLES_METRICS_PORT: "9310"

x-store: &store
  HACKLES_CLICKHOUSE: http://hackles:${CLICKHOUSE_PASSWORD:?run make up}@clickhouse:8123/hackles

x-role: &role
  <<: *service
  build:
    context: .
    dockerfile: infra/Dockerfile
  env_file:
    - {path: .env, required: false}
  init: true
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    kafka: {condition: service_healthy}
    clickhouse: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9310/health')"]
    interval: 15s
    start_period: 60s

services:
  kafka:
    <<: *service
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: INSIDE://:9092,HOST://:9094,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9094"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:9092"]
      interval: 30s
      timeout: 20s
      start_period: 60s

  clickhouse:
    <<: *service
    image: clickhouse/clickhouse-server:26.8.36.3
    environment:
      CLICKHOUSE_DB: hackles
      CLICKHOUSE_USER: hackles
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?run make up}
      CLICKHOUSE_GRAFANA_PASSWORD: ${CLICKHOUSE_GRAFANA_PASSWORD:?run make up}
    ports: ["127.0.0.1:8123:8123"]
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./infra/clickhouse/grafana-user.xml:/etc/clickhouse-server/users.d/grafana-user.xml:ro
      - ./infra/clickhouse/no-logs.xml:/etc/clickhouse-server/config.d/no-logs.xml:ro
    ulimits:
      nofile: 262144
    healthcheck:
      # By name: while it sets itself up, the server answers on loopback only.
      test: [CMD, wget, -q, --spider, "http://clickhouse:8123/ping"]
      interval: 10s
      start_period: 60s

  grafana:
    <<: *service
    image: grafana/grafana:12.2.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run make up}
      GF_PLUGINS_PREINSTALL_SYNC: grafana-clickhouse-datasource@4.21.3
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/hackles-tone.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      CLICKHOUSE_GRAFANA_PASSWORD: ${CLICKHOUSE_GRAFANA_PASSWORD:?run make up}
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - grafana:/var/lib/grafana
      - ./infra/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./infra/grafana/dashboards:/etc/grafana/dashboards:ro
    depends_on:
      clickhouse: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]
      interval: 15s
      start_period: 90s

  worker:
    <<: *role
    command: [worker]
    environment:
      <<: [*settings, *store]

  worker-gpu:
    <<: *role
    profiles: [gpu]
    build:
      context: .
      dockerfile: infra/Dockerfile
      args: {EXTRAS: "[gpu]"}
    command: [worker, --device, cuda]
    environment:
      <<: [*settings, *store]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  keeper:
    <<: *role
    command: [keeper]
    environment:
      <<: [*settings, *store]

  console:
    <<: *role
    command: [serve]
    environment:
      <<: *store
      HACKLES_CONSOLE_HOST: 0.0.0.0
      HACKLES_CONSOLE_PORT: "8470"
      HACKLES_CONSOLE_URL: ${HACKLES_CONSOLE_URL:-http://127.0.0.1:8470}
      HACKLES_CONSOLE_USERS: ${HACKLES_CONSOLE_USERS:?run make up}
    ports: ["127.0.0.1:8470:8470"]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8470))"]
      interval: 15s
      start_period: 60s

  listener:
    <<: *role
    profiles: [reddit, push]
    command: [listen]
    environment:
      <<: *settings
      HACKLES_PUSH_HOST: 0.0.0.0
    ports: ["127.0.0.1:8471:8471"]
    volumes: ["listener:/data"]

  demo:
    <<: *role
    profiles: [demo]
    command: [demo, --kafka, "kafka:9092"]
    environment: *settings
    restart: "no"
    healthcheck: {disable: true}

volumes:
  kafka:
  clickhouse:
  grafana:
  listener:
