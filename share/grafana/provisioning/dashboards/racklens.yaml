apiVersion: 1
providers:
  - name: racklens
    folder: racklens
    type: file
    options:
      path: /var/lib/grafana/dashboards/racklens
