apiVersion: apps/v1
kind: Deployment
metadata:
  name: hordehost
spec:
  replicas: 2
  # A new host is ready before an old one gets SIGTERM, so its rooms always have somewhere to go.
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  minReadySeconds: 5
  selector:
    matchLabels: {app: hordehost}
  template:
    metadata:
      labels: {app: hordehost}
    spec:
      automountServiceAccountToken: false
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: hordehost}
      terminationGracePeriodSeconds: 75
      containers:
        - name: host
          image: hordehost:0.1.0
          envFrom:
            - configMapRef: {name: hordehost}
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - name: HORDEHOST_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - {name: HORDEHOST_PUBLIC_URL, value: $(PROXY_URL)/hosts/$(POD_IP)}
            - {name: HORDEHOST_ADMIN_HOST, value: $(POD_IP)}
          ports:
            - {name: players, containerPort: 7420}
            - {name: lane, containerPort: 7420, protocol: UDP}
            - {name: admin, containerPort: 7421}
          startupProbe:
            httpGet: {path: /healthz, port: 7420}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: 7420}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: 7420}
            periodSeconds: 2
          lifecycle:
            preStop:
              sleep: {seconds: 3} # For the Service to stop sending newcomers here.
          resources:
            # A whole core and no CPU limit, since a throttled host's ticks are late.
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: secrets, mountPath: /etc/hordehost}
      volumes:
        - name: secrets
          secret:
            secretName: hordehost
            items:
              - {key: store, path: store}
              - {key: ticket_secret, path: ticket_secret}
              - {key: proxy_secret, path: proxy_secret}
              - {key: metrics_token, path: metrics_token}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hordehost
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: hordehost}
