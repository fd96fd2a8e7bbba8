# What hosts need, whether a Deployment or a Fleet runs them.
apiVersion: v1
kind: ConfigMap
metadata:
  name: hordehost
data:
  PROXY_URL: wss://game.example.com
  HORDEHOST_SCENARIOS: arena
  HORDEHOST_ALLOW_ORIGIN: ""
  # Pods have these addresses, and the network policy lets only the proxy's reach the players' port.
  HORDEHOST_TRUSTED_PROXY: 10.0.0.0/8,100.64.0.0/10,172.16.0.0/12,192.168.0.0/16
  # Two lost packets in a row to the store take longer than the default of 0.5 s.
  HORDEHOST_LEASE: "1"
  HORDEHOST_MAX_ROOMS: "200"
  HORDEHOST_DRAIN_TIMEOUT: "60"
  HORDEHOST_ADMIN_PORT: "7421"
  HORDEHOST_STORE_FILE: /etc/hordehost/store
  HORDEHOST_TICKET_SECRET_FILE: /etc/hordehost/ticket_secret
  HORDEHOST_PROXY_SECRET_FILE: /etc/hordehost/proxy_secret
  HORDEHOST_METRICS_TOKEN_FILE: /etc/hordehost/metrics_token
---
apiVersion: v1
kind: Service
metadata:
  name: hosts
spec:
  selector: {app: hordehost}
  ports:
    - {name: players, port: 7420}
