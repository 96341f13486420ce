version: 1
datasets:
  jobs:
    path: jobs.csv
    timezone: "+01:00"
    node_names: {drop: [domain, port], digits: 2, aliases: {old: n01}}
    columns:
      id: {domain: job}
      nodes: {domain: node, as: list}
      start: {domain: time, as: start}
      end: {domain: time, as: end, inclusive: true}
      name: {value: job_name}
      who: {value: user}
      cpus: {value: cores}
  bmc:
    path: "*.csv"
    filename: "{node}.csv"
    clock_offset: -5h
    columns:
      time: &time {domain: time}
      watts: {value: power, units: kW}
      state: {value: node_state}
      rapl: {value: cpu_energy, as: counter, wraps_at: 4294967296, at: {socket: 1}}
  air: {path: air.csv, interval: 2m, columns: {t: *time, r: {domain: rack}, a: {domain: aisle}, v: {value: temperature}}}
  faults: {path: faults.csv, events: true, columns: {t: *time, n: {domain: node}, d: {value: device}}}
  bill: {path: bill.csv, columns: {j: {domain: job}, a: {value: account, as: list}, w: {value: bytes_written}}}
  layout: {path: layout.csv, columns: {n: {domain: node}, r: {domain: rack}}}
dimensions:
  cost: {kind: amount, units: USD}
  swing: {kind: gauge, units: W}
  per_core: {kind: gauge, units: W}
units: {USD: base}
rules:
  cost: energy * {0.12 USD/kWh}
  per_core: power * cores
  swings: {takes: [node, max(power)], gives: [node, swing], sql: SELECT 1}
applications: {lammps: ["lmp*"]}
