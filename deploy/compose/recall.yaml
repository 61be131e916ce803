# What postgres.yaml and cockroach.yaml share. It is not run by itself.
services:
  command:
    build:
      context: ../..
      target: server
    env_file: .env # Any of Recall's settings can go there.
    environment:
      RECALL_SECRET_KEY: ${RECALL_SECRET_KEY:?Set it in deploy/compose/.env, as docs/reference/deploying.md shows}
    volumes:
      - home:/var/lib/recall
    read_only: true
    tmpfs:
      - /tmp
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true

  init:
    extends: command
    command: [init]
    healthcheck:
      disable: true

  recall:
    extends: command
    ports:
      - 127.0.0.1:${PORT:-8000}:8000
    restart: unless-stopped
    stop_grace_period: 40s # Requests get 20 seconds to end, and then the job worker 10.
    depends_on:
      init:
        condition: service_completed_successfully
