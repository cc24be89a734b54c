# See docs/team.md.
name: wellkept

services:
  database:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: wellkept
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, wellkept]
      interval: 2s
      retries: 30

  wellkept:
    build: ..
    restart: unless-stopped
    command: [serve, --transport, http, --host, 0.0.0.0]
    deploy: { replicas: 2 }
    environment:
      WELLKEPT_DATABASE_URL: postgresql://wellkept:${POSTGRES_PASSWORD}@database/wellkept
      WELLKEPT_ALLOWED_HOSTS: ${DOMAIN:?set it in .env}
    volumes: [data:/data] # The models, and ReMe's dumps.
    depends_on:
      database: { condition: service_healthy }

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN}
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]
    depends_on: [wellkept]

volumes:
  database:
  data:
  certificates:
