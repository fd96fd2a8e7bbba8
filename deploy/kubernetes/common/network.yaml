apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: proxy-reaches-only-hosts
spec:
  podSelector:
    matchLabels: {app: hordehost-proxy}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: {app: hordehost}
      ports: [{port: 7420}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: players-come-through-the-proxy
spec:
  podSelector:
    matchLabels: {app: hordehost}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: hordehost-proxy}
      ports: [{port: 7420}]
    # Sealed datagrams, for a fleet that gives each host a port of its node.
    - ports: [{port: 7420, protocol: UDP}]
    # The admin API and the metrics, each behind its credential.
    - from:
        - namespaceSelector: {}
      ports: [{port: 7421}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-hosts-reach-the-store
spec:
  podSelector:
    matchLabels: {app: valkey}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: hordehost}
      ports: [{port: 6379}]
