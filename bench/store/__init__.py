"""The store beside VictoriaMetrics and InfluxDB. docs/performance.md gives the method."""
