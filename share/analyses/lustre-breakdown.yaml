version: 1
title: A job's share of the file systems
about: The job against the whole system, while it ran. Jobs that share a node divide its counts by their cores.
parameters:
  job: {required: true}
  filesystem: {kind: filter, about: only these file systems}
panels:
  totals:
    title: Totals
    ignores: &others [job, user, node]
    ask: >
      file_opens? file_closes? file_creates? file_unlinks? bytes_read? bytes_written?
      --by job --unmatched --where filesystem~*
    units: {share: percent}
    sql: |
      SELECT counter, coalesce(sum(n) FILTER (list_contains(arguments.job, counts.job)), 0) AS job,
        sum(n) AS system,
        100 * coalesce(sum(n) FILTER (list_contains(arguments.job, counts.job)), 0) / nullif(sum(n), 0) AS share
      FROM (UNPIVOT answer ON COLUMNS(* EXCLUDE job) INTO NAME counter VALUE n) AS counts, arguments
      GROUP BY counter ORDER BY counter
  opens:
    title: Opens
    chart: lines
    ignores: *others
    ask: n=file_opens --by time,job --every $every --unmatched --where filesystem~*
    units: {job: 1/s, system: 1/s}
    sql: &rates |
      WITH rates AS (
        SELECT time, list_contains(arguments.job, answer.job) AS is_own,
          n / epoch(least(time + every, "to") - greatest(time, "from")) AS rate
        FROM answer, arguments)
      SELECT time, sum(rate) FILTER (is_own) AS job, sum(rate) AS system
      FROM rates GROUP BY time ORDER BY time
  closes:
    title: Closes
    chart: lines
    ignores: *others
    ask: n=file_closes --by time,job --every $every --unmatched --where filesystem~*
    units: {job: 1/s, system: 1/s}
    sql: *rates
  creates:
    title: Creates
    chart: lines
    ignores: *others
    ask: n=file_creates --by time,job --every $every --unmatched --where filesystem~*
    units: {job: 1/s, system: 1/s}
    sql: *rates
  unlinks:
    title: Unlinks
    chart: lines
    ignores: *others
    ask: n=file_unlinks --by time,job --every $every --unmatched --where filesystem~*
    units: {job: 1/s, system: 1/s}
    sql: *rates
  reading:
    title: Reading
    chart: lines
    ignores: *others
    ask: n=bytes_read:MB --by time,job --every $every --unmatched --where filesystem~*
    units: {job: MB/s, system: MB/s}
    sql: *rates
  writing:
    title: Writing
    chart: lines
    ignores: *others
    ask: n=bytes_written:MB --by time,job --every $every --unmatched --where filesystem~*
    units: {job: MB/s, system: MB/s}
    sql: *rates
