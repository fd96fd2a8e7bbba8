# docs/operations.md says what to do about each.
groups:
  - name: hordehost
    rules:
      - alert: HordehostNoHostReady
        expr: absent(hordehost_ready == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No host is ready, so nobody can join.

      - alert: HordehostHostDown
        expr: up{job="hordehost"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: HordehostNoSpareHost
        expr: sum(hordehost_ready) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Only one host is ready, so its rooms have nowhere to go.

      - alert: HordehostStoreFailing
        expr: rate(hordehost_store_errors_total[1m]) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write to the store, so its rooms pause."

      - alert: HordehostStoreSlow
        expr: histogram_quantile(0.99, rate(hordehost_store_commit_seconds_bucket[5m])) > 0.025
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "1% of commits by {{ $labels.instance }} take more than 25 ms."

      - alert: HordehostTicksLate
        expr: rate(hordehost_late_room_ticks_total[5m]) / rate(hordehost_room_ticks_total[5m]) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of ticks are late on {{ $labels.instance }}."

      - alert: HordehostNearCapacity
        expr: >-
          avg(hordehost_load and hordehost_ready == 1) > 0.7
          or sum(hordehost_rooms) / sum(hordehost_max_rooms and hordehost_ready == 1) > 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The cluster is nearly full.

      - alert: HordehostRefusingRooms
        expr: sum(rate(hordehost_refusals_total{code="at_capacity"}[2m])) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Players are turned away, since every host is full.

      - alert: HordehostRoomsRecovered
        expr: sum(increase(hordehost_migrations_total{kind="recovery"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Rooms were taken over from a host that died or fell silent.

      - alert: HordehostHostEvicted
        expr: increase(hordehost_evictions_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} was alive, but lost its rooms for being silent."

      - alert: HordehostRoomFailed
        expr: increase(hordehost_room_failures_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A room raised an exception on {{ $labels.instance }}."

      - alert: HordehostClientsOutOfSync
        expr: sum(rate(hordehost_sync_problems_total[5m])) * 60 / sum(hordehost_players > 0) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Players' games keep showing something other than what the host has.

      - alert: HordehostWebhooksFailing
        expr: sum(rate(hordehost_webhooks_total{outcome=~"failed|dropped"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Results are not reaching your backend.

      - alert: HordehostFilesRunningOut
        expr: process_open_fds{job="hordehost"} / process_max_fds{job="hordehost"} > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} will soon be unable to accept sockets."
