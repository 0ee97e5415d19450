apiVersion: 1
datasources:
  - name: Hackles
    uid: hackles
    type: grafana-clickhouse-datasource
    isDefault: true
    jsonData:
      host: clickhouse
      port: 9000
      protocol: native
      username: grafana
      defaultDatabase: hackles
    secureJsonData:
      password: $CLICKHOUSE_GRAFANA_PASSWORD
