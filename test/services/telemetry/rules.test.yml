rule_files: [../../../deploy/prometheus-rules.yml]
tests:
  - name: a healthy process raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="lazaret",instance="a"}', values: 1x40 }
      - { series: 'up{job="another",instance="b"}', values: 0x40 }
      - { series: 'lazaret_slo_breached{instance="a",slo="quarantine_rate"}', values: 0x40 }
      - { series: 'lazaret_records_read_total{instance="a"}', values: 0+1000x40 }
      - { series: 'lazaret_retries_total{instance="a"}', values: 0+100x40 }
      - { series: 'lazaret_kafka_lag{instance="a",topic="catching-up",partition="0"}', values: 900000-1000x40 }
      - { series: 'lazaret_kafka_lag{instance="a",topic="small",partition="0"}', values: 0+10x40 }
      - { series: 'lazaret_kafka_rebalances_total{instance="a"}', values: 1x30 3x10 }
      - { series: 'lazaret_reload_refused{instance="a"}', values: 0x40 }
      - { series: 'lazaret_recovery_replays_total{instance="a",outcome="delivered"}', values: 0+100x40 }
      - { series: 'lazaret_recovery_replays_total{instance="a",outcome="failed"}', values: 0+10x40 }
      - { series: 'lazaret_alerts_total{instance="a",result="failed"}', values: 2x40 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 40m, exp_samples: [] }

  - name: each rule fires on its own trouble
    interval: 1m
    input_series:
      - { series: 'up{job="lazaret-recover",instance="b"}', values: 0x40 }
      - { series: 'lazaret_slo_breached{instance="a",slo="quarantine_rate"}', values: 1x40 }
      - { series: 'lazaret_slo_breached{instance="a",slo="pause_above"}', values: 1x40 }
      - { series: 'lazaret_slo_breached{instance="a",slo="backlog"}', values: 1x40 }
      - { series: 'lazaret_records_read_total{instance="a"}', values: 0+1000x40 }
      - { series: 'lazaret_retries_total{instance="a"}', values: 0+500x40 }
      - { series: 'lazaret_kafka_lag{instance="a",topic="t",partition="0"}', values: 6000+10x40 }
      - { series: 'lazaret_kafka_lag{instance="a",topic="t",partition="1"}', values: 6000x40 }
      - { series: 'lazaret_kafka_rebalances_total{instance="a"}', values: 0+2x40 }
      - { series: 'lazaret_reload_refused{instance="a"}', values: 1x40 }
      - { series: 'lazaret_recovery_replays_total{instance="a",outcome="delivered"}', values: 0+10x40 }
      - { series: 'lazaret_recovery_replays_total{instance="a",outcome="failed"}', values: 0+100x40 }
      - { series: 'lazaret_alerts_total{instance="a",result="failed"}', values: 0x35 1x5 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - { labels: '{alertname="LazaretDown"}', value: 1 }
          - { labels: '{alertname="LazaretQuarantineRateHigh"}', value: 1 }
          - { labels: '{alertname="LazaretSourcePaused"}', value: 1 }
          - { labels: '{alertname="LazaretSloBreached"}', value: 1 }
          - { labels: '{alertname="LazaretRetryRateHigh"}', value: 1 }
          - { labels: '{alertname="LazaretKafkaLagGrowing"}', value: 1 }
          - { labels: '{alertname="LazaretKafkaRebalancing"}', value: 1 }
          - { labels: '{alertname="LazaretReloadRefused"}', value: 1 }
          - { labels: '{alertname="LazaretReplaysFailing"}', value: 1 }
          - { labels: '{alertname="LazaretWebhookFailing"}', value: 1 }
    alert_rule_test:
      - alertname: LazaretSloBreached
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, slo: backlog }
            exp_annotations: { summary: a breaches its backlog SLO, description: GET /slo gives the reason. }
