# PostgreSQL, identical servers and a balancer. Settings come from .env; see docs/scaling.md.
x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  postgres:
    <<: *confined
    image: postgres:17
    user: postgres
    command: [postgres, -c, max_connections=300] # for five servers at their busiest
    environment:
      POSTGRES_USER: bhumitra
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    shm_size: 256m
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bhumitra]
      interval: 5s
      start_period: 30s

  bhumitra:
    <<: *confined
    build: . # the image sets the user and the health check
    scale: ${SERVERS:-2}
    env_file: .env
    environment:
      BHUMITRA_DATABASE_URL: postgresql://bhumitra@postgres/bhumitra
      PGPASSWORD: *password
      FORWARDED_ALLOW_IPS: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16 # only the balancer reaches a server
    volumes: ["data:/data"] # for backups
    tmpfs: [/tmp]
    init: true
    stop_grace_period: 20s
    depends_on:
      postgres: { condition: service_healthy }

  balancer:
    <<: *confined
    image: nginxinc/nginx-unprivileged:stable-alpine
    ports: ["127.0.0.1:8000:8080"] # put an HTTPS proxy in front
    volumes: ["./docker/balancer.conf:/etc/nginx/conf.d/default.conf:ro"]
    tmpfs: [/tmp]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8080/healthz"]
      interval: 30s
    depends_on:
      bhumitra: { condition: service_healthy }

volumes:
  postgres:
  data:
