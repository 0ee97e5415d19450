<!-- Grafana runs any SQL that it is given, so its account may only read Hackles's tables. -->
<clickhouse>
  <profiles>
    <grafana>
      <readonly>1</readonly>
      <max_execution_time>60</max_execution_time>
      <constraints>
        <!-- The data source sets this with each query. -->
        <max_execution_time><changeable_in_readonly/></max_execution_time>
      </constraints>
    </grafana>
  </profiles>
  <users>
    <grafana>
      <password from_env="CLICKHOUSE_GRAFANA_PASSWORD"/>
      <networks><ip>::/0</ip></networks>
      <profile>grafana</profile>
      <grants><query>GRANT SELECT ON hackles.*</query></grants>
    </grafana>
  </users>
</clickhouse>
