# Alert rules for `lazaret run` and `lazaret recover`. They expect scrape jobs whose names start with "lazaret".
# The limits of the SLOs are in each process's config, under `slo`, so these rules need no tuning to match.
groups:
  - name: lazaret
    rules:
      - alert: LazaretDown
        expr: up{job=~"lazaret.*"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer"
          description: Read the end of its log. Exit status 3 means that a server refused its credentials.

      - alert: LazaretQuarantineRateHigh
        expr: lazaret_slo_breached{slo="quarantine_rate"} == 1
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} quarantines too many records"
          description: GET /slo names the commonest cause, and `lazaret dlq groups` lists them all.

      - alert: LazaretSourcePaused
        expr: lazaret_slo_breached{slo=~"paused|pause_above"} == 1
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has stopped reading"
          description: GET /slo says why. A pause for the quarantine rate lasts until a reload or POST /resume.

      - alert: LazaretSloBreached
        expr: lazaret_slo_breached{slo!~"quarantine_rate|paused|pause_above"} == 1
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} breaches its {{ $labels.slo }} SLO"
          description: GET /slo gives the reason.

      - alert: LazaretRetryRateHigh
        expr: rate(lazaret_retries_total[5m]) > 0.2 * rate(lazaret_records_read_total[5m])
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} retries more than one record in five"
          description: The cluster is short of capacity, or an index is blocked.

      - alert: LazaretKafkaLagGrowing
        expr: |
          sum without (partition) (lazaret_kafka_lag) > 10000
          and sum without (partition) (deriv(lazaret_kafka_lag[10m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is falling behind on {{ $labels.topic }}"
          description: If the source is not paused, add processes to the consumer group.

      - alert: LazaretKafkaRebalancing
        expr: increase(lazaret_kafka_rebalances_total[15m]) > 10
        labels: { severity: warning }
        annotations:
          summary: The consumer group of {{ $labels.instance }} keeps rebalancing
          description: A member of the group is restarting, or missing its heartbeats.

      - alert: LazaretReloadRefused
        expr: lazaret_reload_refused == 1
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} refused its last reload"
          description: It runs the old version, but a restart would read the new files. Its log names the mistake.

      - alert: LazaretReplaysFailing
        expr: |
          sum without (outcome) (increase(lazaret_recovery_replays_total{outcome="failed"}[15m]))
          > 0.5 * sum without (outcome) (increase(lazaret_recovery_replays_total[15m]))
        labels: { severity: warning }
        annotations:
          summary: Most replays fail again
          description: The cause is not fixed. Try `lazaret replay --dry-run` before the next replay.

      - alert: LazaretWebhookFailing
        expr: increase(lazaret_alerts_total{result="failed"}[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Alerts from {{ $labels.instance }} do not reach its webhook
          description: Check alerts.webhook and alerts.headers.
