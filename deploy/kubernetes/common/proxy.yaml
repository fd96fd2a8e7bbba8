apiVersion: apps/v1
kind: Deployment
metadata:
  name: proxy
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: hordehost-proxy}
  template:
    metadata:
      labels: {app: hordehost-proxy}
    spec:
      automountServiceAccountToken: false
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: hordehost-proxy}
      containers:
        - name: nginx
          image: nginx:1.28-alpine
          command: [nginx, -e, stderr, -p, /tmp, -c, /etc/proxy/nginx.conf]
          ports:
            - {name: tls, containerPort: 8443}
          readinessProbe:
            tcpSocket: {port: tls}
          lifecycle:
            preStop:
              sleep: {seconds: 10} # For the load balancer to stop sending players here.
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 101
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: config, mountPath: /etc/proxy}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: scratch
          emptyDir: {}
        - name: config
          projected:
            sources:
              - configMap:
                  name: hordehost-files
                  items: [{key: nginx.conf, path: nginx.conf}, {key: hosts.conf, path: hosts.conf}]
              - secret:
                  name: hordehost
                  items:
                    - {key: tls.crt, path: tls.crt}
                    - {key: tls.key, path: tls.key}
                    - {key: proxy_secret.conf, path: proxy_secret.conf}
---
apiVersion: v1
kind: Service
metadata:
  name: proxy
spec:
  type: LoadBalancer
  # Otherwise all players seem to come from a few nodes, and share their limits.
  externalTrafficPolicy: Local
  selector: {app: hordehost-proxy}
  ports:
    - {name: tls, port: 443, targetPort: tls}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: proxy
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: hordehost-proxy}
