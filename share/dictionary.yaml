# The built-in dictionary: one name for one meaning. A catalog adds to it in the same form.
# Whatever the planner treats specially is declared here; docs/catalog.md explains each key.
version: 1
dimensions:
  time: {kind: time}

  cluster: {kind: place}
  rack: {kind: place, within: cluster}
  node: {kind: place, within: rack, hostlist: true}
  socket: {kind: place, within: node}
  cpu: {kind: place, within: socket}
  gpu: {kind: place, within: node}

  job: {kind: label, within: cluster, shares_by: cores}
  job_name: {kind: label}
  application: {kind: label, defaults_to: job_name, patterns: applications}
  user: {kind: label}
  account: {kind: label}
  partition: {kind: label}
  qos: {kind: label}
  job_state: {kind: label}
  node_state: {kind: label}
  node_role: {kind: label}
  aisle: {kind: label}
  height: {kind: label}
  filesystem: {kind: label}
  device: {kind: label}

  power: {kind: gauge, units: W, rate_of: energy}
  cpu_power: {kind: gauge, units: W, rate_of: cpu_energy}
  gpu_power: {kind: gauge, units: W}
  temperature: {kind: gauge, units: degC}
  cpu_temperature: {kind: gauge, units: degC}
  inlet_temperature: {kind: gauge, units: degC}
  heat: {kind: gauge, units: K, difference: true}
  thermal_margin: {kind: gauge, units: K, difference: true}
  memory_total: {kind: gauge, units: B}
  memory_available: {kind: gauge, units: B}
  memory_used: {kind: gauge, units: B}
  job_memory_used: {kind: gauge, units: B}
  base_frequency: {kind: gauge, units: Hz}
  active_frequency: {kind: gauge, units: Hz}
  load_average: {kind: gauge, units: "1"}
  gpu_utilization: {kind: gauge, units: "1"}
  humidity: {kind: gauge, units: "1"}
  fan_speed: {kind: gauge, units: rpm}
  queue_wait: {kind: gauge, units: s, wait_of: job}

  energy: {kind: amount, units: J}
  cpu_energy: {kind: amount, units: J}
  elapsed: {kind: amount, units: s, length_of: job, whole: true}
  node_time: {kind: amount, units: s, length_of: job, times: node}
  core_time: {kind: amount, units: s, length_of: job, times: cores}
  gpu_time: {kind: amount, units: s, length_of: job, times: gpus}
  bytes_read: {kind: amount, units: B}
  bytes_written: {kind: amount, units: B}
  flop_count: {kind: amount, units: "1"}
  instructions: {kind: amount, units: "1"}
  aperf: {kind: amount, units: "1"}
  mperf: {kind: amount, units: "1"}

  cores: {kind: allocation, units: "1"}
  gpus: {kind: allocation, units: "1"}
  memory_requested: {kind: allocation, units: B}

rules:
  heat: temperature[aisle=hot] - temperature[aisle=cold]
  active_frequency: base_frequency * rate(aperf) / rate(mperf)
  memory_used: memory_total - memory_available
