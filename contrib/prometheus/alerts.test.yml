rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - { series: 'mcptend_server_state{instance="a",server="notes",agent="codex",state="broken"}', values: 0x4 1x30 }
      - { series: 'mcptend_server_state{instance="b",server="notes",agent="codex",state="broken"}', values: 1x35 }
      - { series: 'mcptend_config_errors{instance="a",file="~/.claude.json"}', values: 1x35 }
      - { series: 'mcptend_results_stale{instance="a"}', values: 0x35 }
      - { series: 'mcptend_results_stale{instance="b"}', values: 1x35 }
    alert_rule_test:
      - { eval_time: 10m, alertname: McpServerBroken, exp_alerts: [] }
      - eval_time: 20m
        alertname: McpServerBroken
        exp_alerts:
          - exp_labels: { instance: a, server: notes, agent: codex, state: broken }
            exp_annotations: { summary: notes is broken in codex on a }
      - eval_time: 20m
        alertname: McpConfigBroken
        exp_alerts:
          - exp_labels: { instance: a, file: ~/.claude.json }
            exp_annotations: { summary: ~/.claude.json has an error on a }
      - eval_time: 20m
        alertname: McpResultsStale
        exp_alerts:
          - exp_labels: { instance: b }
            exp_annotations: { summary: mcptend has no fresh results on b }
