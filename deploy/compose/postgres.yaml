# Recall on PostgreSQL. See docs/reference/deploying.md.
name: recall-postgres

x-database: &database
  DATABASE_URL: postgres://recall:${DATABASE_PASSWORD:?Set it in deploy/compose/.env, as docs/reference/deploying.md shows}@postgres:5432/recall

services:
  postgres:
    image: pgvector/pgvector:pg17
    command: [postgres, -c, max_pred_locks_per_page=31, -c, max_connections=200]
    environment:
      POSTGRES_USER: recall
      POSTGRES_DB: recall
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP, on which the temporary server of the first start does not listen.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=recall]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

  init:
    extends: { file: recall.yaml, service: init }
    environment: *database
    depends_on:
      postgres:
        condition: service_healthy

  recall:
    extends: { file: recall.yaml, service: recall }
    environment: *database

volumes:
  home:
  postgres:
