# Settings come from .env (see .env.example). `docker compose logs` shows the link to /try.
services:
  bhumitra:
    build: .
    environment:
      BHUMITRA_PUBLIC_URL: ${BHUMITRA_PUBLIC_URL:-}
      BHUMITRA_TELEGRAM_TOKEN: ${BHUMITRA_TELEGRAM_TOKEN:-}
      BHUMITRA_TELEGRAM_SECRET: ${BHUMITRA_TELEGRAM_SECRET:-}
      BHUMITRA_TELEGRAM_API_URL: ${BHUMITRA_TELEGRAM_API_URL:-}
      BHUMITRA_SMS_SECRET: ${BHUMITRA_SMS_SECRET:-}
      BHUMITRA_LOG_LEVEL: ${BHUMITRA_LOG_LEVEL:-}
    ports:
      - "127.0.0.1:8000:8000" # put an HTTPS proxy in front
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped
    stop_grace_period: 15s

volumes:
  data:
