# Two hosts and Valkey behind one TLS port, with a UDP port for each host. See docs/deploying.md.

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-settings: &settings
  HORDEHOST_SCENARIOS: ${SCENARIOS:-arena}
  HORDEHOST_ALLOW_ORIGIN: ${ALLOW_ORIGIN:-}
  HORDEHOST_TRUSTED_PROXY: 172.29.74.2
  HORDEHOST_DRAIN_TIMEOUT: "60"
  HORDEHOST_ADMIN_PORT: "7421"
  HORDEHOST_STORE_FILE: /run/secrets/store
  HORDEHOST_TICKET_SECRET_FILE: /run/secrets/ticket_secret
  HORDEHOST_METRICS_TOKEN_FILE: /run/secrets/metrics_token

# There is no CPU limit, since a throttled host's ticks are late.
x-host: &host
  <<: *confined
  image: ${IMAGE:-hordehost}
  secrets: [store, ticket_secret, metrics_token]
  stop_grace_period: 75s
  depends_on:
    valkey: {condition: service_healthy}

services:
  host-a:
    <<: *host
    environment:
      <<: *settings
      HORDEHOST_NAME: a
      HORDEHOST_PUBLIC_URL: wss://${DOMAIN:-localhost}:${PORT:-8443}/hosts/a
      HORDEHOST_ADMIN_HOST: 172.29.74.11
      HORDEHOST_LANE_PORT: "${LANE_PORT_A:-7431}"
    ports: ["${LANE_PORT_A:-7431}:7420/udp"]
    networks:
      cluster: {ipv4_address: 172.29.74.11}

  host-b:
    <<: *host
    environment:
      <<: *settings
      HORDEHOST_NAME: b
      HORDEHOST_PUBLIC_URL: wss://${DOMAIN:-localhost}:${PORT:-8443}/hosts/b
      HORDEHOST_ADMIN_HOST: 172.29.74.12
      HORDEHOST_LANE_PORT: "${LANE_PORT_B:-7432}"
    ports: ["${LANE_PORT_B:-7432}:7420/udp"]
    networks:
      cluster: {ipv4_address: 172.29.74.12}

  valkey:
    <<: *confined
    image: valkey/valkey:8.1
    user: "999:999"
    command: [valkey-server, /etc/valkey/valkey.conf, --include, /run/secrets/valkey_auth]
    secrets: [valkey_auth]
    volumes:
      - ../valkey.conf:/etc/valkey/valkey.conf:ro
      - rooms:/data
    healthcheck:
      test: REDISCLI_AUTH=$$(cut -d ' ' -f 2 /run/secrets/valkey_auth) valkey-cli ping | grep -q PONG
      interval: 2s
      start_period: 60s
    networks:
      cluster: {ipv4_address: 172.29.74.3}

  proxy:
    <<: *confined
    image: nginx:1.28-alpine
    user: "101:101"
    entrypoint: [nginx, -e, stderr, -p, /tmp, -c, /etc/proxy/nginx.conf]
    ports: ["${PORT:-8443}:8443"]
    ulimits:
      nofile: 65536
    tmpfs: [/tmp]
    volumes:
      - ../nginx.conf:/etc/proxy/nginx.conf:ro
      - ./hosts.conf:/etc/proxy/hosts.conf:ro
      - ./secrets/tls.crt:/etc/proxy/tls.crt:ro
      - ./secrets/tls.key:/etc/proxy/tls.key:ro
    networks:
      cluster: {ipv4_address: 172.29.74.2}

networks:
  cluster:
    ipam:
      # Other containers, such as Prometheus, get the upper half, and never a stopped host's address.
      config: [{subnet: 172.29.74.0/24, ip_range: 172.29.74.128/25}]

volumes:
  rooms:

secrets:
  store: {file: ./secrets/store}
  ticket_secret: {file: ./secrets/ticket_secret}
  metrics_token: {file: ./secrets/metrics_token}
  valkey_auth: {file: ./secrets/valkey_auth}
