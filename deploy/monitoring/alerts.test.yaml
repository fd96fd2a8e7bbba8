# promtool test rules deploy/monitoring/alerts.test.yaml
rule_files: [alerts.yaml]

tests:
  - name: a healthy cluster is quiet, even through a hand-off
    interval: 30s
    input_series:
      - {series: 'up{job="hordehost", instance="a"}', values: 1x40 0 0 1x40}
      - {series: 'hordehost_ready{instance="a"}', values: 1x40 0 0 1x40}
      - {series: 'hordehost_ready{instance="b"}', values: 1x82}
      - {series: 'hordehost_load{instance="a"}', values: 0.4x82}
      - {series: 'hordehost_rooms{instance="a"}', values: 100x82}
      - {series: 'hordehost_max_rooms{instance="a"}', values: 200x82}
      - {series: 'hordehost_players{instance="a"}', values: 400x82}
      - {series: 'hordehost_room_ticks_total{instance="a"}', values: 0+60000x82}
      - {series: 'hordehost_late_room_ticks_total{instance="a"}', values: 0+600x82}
      - {series: 'hordehost_sync_problems_total{instance="a"}', values: 0+1x82}
      - {series: 'hordehost_migrations_total{instance="b", kind="handoff"}', values: 0x40 100x41}
      - {series: 'hordehost_refusals_total{instance="a", code="bad_ticket"}', values: 0+5x82}
      - {series: 'hordehost_webhooks_total{instance="a", outcome="delivered"}', values: 0+5x82}
      - {series: 'hordehost_store_commit_seconds_bucket{instance="a", le="0.01"}', values: 0+999x82}
      - {series: 'hordehost_store_commit_seconds_bucket{instance="a", le="+Inf"}', values: 0+1000x82}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[40m])', eval_time: 40m, exp_samples: []}

  - name: no host is there
    interval: 30s
    input_series:
      - {series: 'up{job="hordehost", instance="a"}', values: 0x10}
    alert_rule_test:
      - alertname: HordehostNoHostReady
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No host is ready, so nobody can join."}
      - alertname: HordehostHostDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, job: hordehost, instance: a}
            exp_annotations: {summary: "a does not answer."}

  - name: one host has every trouble
    interval: 30s
    input_series:
      - {series: 'hordehost_ready{instance="a"}', values: 1x40}
      - {series: 'hordehost_load{instance="a"}', values: 0.8x40}
      - {series: 'hordehost_players{instance="a"}', values: 4x40}
      - {series: 'hordehost_store_errors_total{instance="a"}', values: 0+1x40}
      - {series: 'hordehost_store_commit_seconds_bucket{instance="a", le="0.05"}', values: 0+9x40}
      - {series: 'hordehost_store_commit_seconds_bucket{instance="a", le="+Inf"}', values: 0+10x40}
      - {series: 'hordehost_room_ticks_total{instance="a"}', values: 0+600x40}
      - {series: 'hordehost_late_room_ticks_total{instance="a"}', values: 0+60x40}
      - {series: 'hordehost_refusals_total{instance="a", code="at_capacity"}', values: 0+1x40}
      - {series: 'hordehost_migrations_total{instance="a", kind="recovery"}', values: 0x30 3x9}
      - {series: 'hordehost_evictions_total{instance="a"}', values: 0x30 1x9}
      - {series: 'hordehost_room_failures_total{instance="a"}', values: 0x30 1x9}
      - {series: 'hordehost_sync_problems_total{instance="a"}', values: 0+1x40}
      - {series: 'hordehost_webhooks_total{instance="a", outcome="failed"}', values: 0+1x40}
      - {series: 'process_open_fds{job="hordehost", instance="a"}', values: 900x40}
      - {series: 'process_max_fds{job="hordehost", instance="a"}', values: 1024x40}
    alert_rule_test:
      - alertname: HordehostNoSpareHost
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Only one host is ready, so its rooms have nowhere to go."}
      - alertname: HordehostStoreFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a cannot write to the store, so its rooms pause."}
      - alertname: HordehostStoreSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "1% of commits by a take more than 25 ms."}
      - alertname: HordehostTicksLate
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "10% of ticks are late on a."}
      - alertname: HordehostNearCapacity
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The cluster is nearly full."}
      - alertname: HordehostRefusingRooms
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Players are turned away, since every host is full."}
      - alertname: HordehostRoomsRecovered
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Rooms were taken over from a host that died or fell silent."}
      - alertname: HordehostHostEvicted
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a was alive, but lost its rooms for being silent."}
      - alertname: HordehostRoomFailed
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "A room raised an exception on a."}
      - alertname: HordehostClientsOutOfSync
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Players' games keep showing something other than what the host has."}
      - alertname: HordehostWebhooksFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Results are not reaching your backend."}
      - alertname: HordehostFilesRunningOut
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: hordehost, instance: a}
            exp_annotations: {summary: "a will soon be unable to accept sockets."}
