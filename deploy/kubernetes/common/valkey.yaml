apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: valkey
spec:
  serviceName: valkey
  replicas: 1
  selector:
    matchLabels: {app: valkey}
  template:
    metadata:
      labels: {app: valkey}
      annotations:
        # Every room pauses while it moves.
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    spec:
      automountServiceAccountToken: false
      securityContext: {fsGroup: 999}
      containers:
        - name: valkey
          image: valkey/valkey:8.1
          command: [valkey-server, /etc/valkey/valkey.conf, --include, /etc/valkey/valkey_auth]
          ports:
            - {name: store, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: store}
            periodSeconds: 1
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: rooms, mountPath: /data}
            - {name: config, mountPath: /etc/valkey}
      volumes:
        - name: config
          projected:
            sources:
              - configMap:
                  name: hordehost-files
                  items: [{key: valkey.conf, path: valkey.conf}]
              - secret:
                  name: hordehost
                  items: [{key: valkey_auth, path: valkey_auth}]
  volumeClaimTemplates:
    - metadata:
        name: rooms
      spec:
        # Each tick waits for an fsync, so give this a storage class of SSDs.
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: valkey
spec:
  selector: {app: valkey}
  ports:
    - {name: store, port: 6379}
