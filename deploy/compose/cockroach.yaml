# Recall on three CockroachDB nodes, with TLS. On one machine it rehearses the loss of a node. See docs/reference/deploying.md.
name: recall-cockroach

x-database: &database
  # The driver takes the nodes in a random order and passes over one that is down, so there is no load balancer.
  DATABASE_URL: cockroach://recall:${DATABASE_PASSWORD:?Set it in deploy/compose/.env, as docs/reference/deploying.md shows}@roach1:26257,roach2:26257,roach3:26257/recall?sslmode=verify-full&load_balance_hosts=random
  RECALL_DATABASE_CA_FILE: /authority/ca.crt

x-image: &image cockroachdb/cockroach:latest-v25.4

x-node: &node
  image: *image
  # The shell puts in the node's own name.
  entrypoint: [sh, -c, 'exec cockroach "$$@" --advertise-addr="$$HOSTNAME"', sh]
  command: [start, --certs-dir=/certs, "--join=roach1,roach2,roach3", --cache=256MiB, --max-sql-memory=1GiB]
  depends_on:
    certificates:
      condition: service_completed_successfully
  restart: unless-stopped
  stop_grace_period: 60s

services:
  certificates:
    image: *image
    entrypoint: [sh, /scripts/cockroach-certificates.sh]
    volumes:
      - ./cockroach-certificates.sh:/scripts/cockroach-certificates.sh:ro
      - certs:/certs
      - authority:/authority
      - authority-key:/authority-key

  roach1:
    <<: *node
    hostname: roach1
    volumes: ["roach1:/cockroach/cockroach-data", "certs:/certs:ro"]
    ports: ["127.0.0.1:26257:26257", "127.0.0.1:8080:8080"]

  roach2:
    <<: *node
    hostname: roach2
    volumes: ["roach2:/cockroach/cockroach-data", "certs:/certs:ro"]

  roach3:
    <<: *node
    hostname: roach3
    volumes: ["roach3:/cockroach/cockroach-data", "certs:/certs:ro"]

  cluster:
    image: *image
    entrypoint: [sh, /scripts/cockroach-cluster.sh]
    environment:
      DATABASE_PASSWORD: ${DATABASE_PASSWORD}
      LICENCE_KEY: ${COCKROACH_LICENCE_KEY:-}
    volumes:
      - ./cockroach-cluster.sh:/scripts/cockroach-cluster.sh:ro
      - certs:/certs:ro
    depends_on: [roach1, roach2, roach3]

  init:
    extends: { file: recall.yaml, service: init }
    environment: *database
    volumes: ["authority:/authority:ro"]
    depends_on:
      cluster:
        condition: service_completed_successfully

  recall:
    extends: { file: recall.yaml, service: recall }
    environment: *database
    volumes: ["authority:/authority:ro"]

volumes:
  home:
  certs:
  authority:
  authority-key:
  roach1:
  roach2:
  roach3:
