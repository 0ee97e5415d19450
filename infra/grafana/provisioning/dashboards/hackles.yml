apiVersion: 1
providers:
  - name: hackles
    folder: Hackles
    folderUid: hackles
    type: file
    options:
      path: /etc/grafana/dashboards
