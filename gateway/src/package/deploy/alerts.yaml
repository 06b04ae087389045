# Prometheus rules for a scrape job named "seqgate" that covers one store.
groups:
  - name: seqgate
    rules:
      - alert: SeqgateDown
        expr: up{job="seqgate"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: SeqgateNotReady
        expr: seqgate_ready == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has no quorum and issues no numbers"

      - alert: SeqgateSequenceNearlyExhausted
        expr: max by (schema, sequence) (seqgate_sequence_used_ratio) > 0.8
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.schema }}.{{ $labels.sequence }} is {{ $value | humanizePercentage }} used"

      - alert: SeqgateSlowCommits
        expr: histogram_quantile(0.99, rate(seqgate_commit_seconds_bucket[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Commits are slow; check the disks and the network between the nodes"

      - alert: SeqgateNodeBehind
        expr: seqgate_lag_entries > 10000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} lacks {{ $value }} log entries"

      - alert: SeqgateLeaderKeepsChanging
        expr: changes(seqgate_leader[15m]) > 4
        labels: {severity: warning}
        annotations:
          summary: "Leadership keeps moving; the lease may be too short for this network"

      - alert: SeqgateNearlyFull
        expr: seqgate_connections / seqgate_connection_limit > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is near its limit of connections"

      - alert: SeqgateFailedLogins
        expr: rate(seqgate_failed_logins_total[5m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Someone keeps giving {{ $labels.instance }} a wrong password"

      - alert: SeqgateCertificateExpires
        expr: seqgate_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} expires within two weeks"
