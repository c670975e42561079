groups:
  - name: mcptend
    rules:
      - alert: McpServerBroken
        expr: mcptend_server_state{state="broken"} == 1 and on (instance) mcptend_results_stale == 0
        for: 10m
        annotations:
          summary: "{{ $labels.server }} is broken in {{ $labels.agent }} on {{ $labels.instance }}"
      - alert: McpConfigBroken
        expr: mcptend_config_errors > 0 and on (instance) mcptend_results_stale == 0
        for: 10m
        annotations:
          summary: "{{ $labels.file }} has an error on {{ $labels.instance }}"
      # The time catches a metrics file that is no longer being rewritten.
      - alert: McpResultsStale
        expr: mcptend_results_stale == 1 or time() - mcptend_last_check_timestamp_seconds > 13 * 3600
        for: 10m
        annotations:
          summary: "mcptend has no fresh results on {{ $labels.instance }}"
