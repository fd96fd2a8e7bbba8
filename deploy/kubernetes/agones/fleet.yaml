apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: hordehost
spec:
  scheduling: Packed
  strategy:
    type: RollingUpdate
  # An update deletes no allocated server. This label has one hand its rooms off and shut down.
  allocationOverflow:
    labels: {hordehost/retire: "true"}
  template:
    spec:
      ports:
        # Players come through the proxy, so no port of the node is opened. For the datagram lane,
        # do without the proxy, as docs/deploying.md says: portPolicy: Dynamic, protocol: TCPUDP.
        - {name: players, portPolicy: None, containerPort: 7420, protocol: TCP}
      health: {initialDelaySeconds: 30, periodSeconds: 5, failureThreshold: 3}
      counters:
        rooms: {count: 0, capacity: 200} # Each host then sets it from its max_rooms.
      eviction: {safe: Always} # SIGTERM hands rooms off.
      template:
        metadata:
          labels: {app: hordehost}
        spec:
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
                - {name: admin, containerPort: 7421}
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
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: hordehost
spec:
  fleetName: hordehost
  policy:
    type: Counter
    # In rooms. The buffer is a whole host's, so that any one can hand off or die.
    counter: {key: rooms, bufferSize: 200, minCapacity: 400, maxCapacity: 4000}
  sync:
    type: FixedInterval
    fixedInterval: {seconds: 10}
