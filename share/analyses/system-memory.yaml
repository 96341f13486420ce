version: 1
title: System memory
about: Who came closest to running out of memory, and who had the most to spare.
parameters:
  top: {kind: count, default: 10, about: rows in each table}
panels:
  fullest_jobs:
    title: Jobs with the highest peak
    about: The share of its memory that the job's fullest node had in use, by all its jobs.
    chart: bars
    ask: &peaks
      - used=max(memory_used):GiB total=max(memory_total):GiB --by job,user,node --unmatched
      - words: used=max(memory_used):GiB total=max(memory_total):GiB --by job,node --unmatched
        sql: SELECT *, NULL::VARCHAR AS user FROM answer
    units: &share {peak: percent}
    sql: |
      SELECT job, user, node AS peak_node, 100 * used / total AS peak, used FROM answer
      WHERE job IS NOT NULL AND used IS NOT NULL AND total > 0
      QUALIFY row_number() OVER (PARTITION BY job, user ORDER BY peak DESC, node) = 1
      ORDER BY peak DESC, job LIMIT (SELECT top FROM arguments)
  emptiest_jobs:
    title: Jobs with the lowest peak
    chart: bars
    ask: *peaks
    units: *share
    sql: |
      SELECT job, user, node AS peak_node, 100 * used / total AS peak, used FROM answer
      WHERE job IS NOT NULL AND used IS NOT NULL AND total > 0
      QUALIFY row_number() OVER (PARTITION BY job, user ORDER BY peak DESC, node) = 1
      ORDER BY peak, job LIMIT (SELECT top FROM arguments)
  fullest_idle_nodes:
    title: Idle nodes with the highest peak
    about: While no job was on them. Memory that is in use then may have been leaked.
    chart: bars
    ask: *peaks
    units: *share
    sql: |
      SELECT node, 100 * used / total AS peak, used FROM answer
      WHERE job IS NULL AND used IS NOT NULL AND total > 0
      ORDER BY peak DESC, node LIMIT (SELECT top FROM arguments)
  emptiest_idle_nodes:
    title: Idle nodes with the lowest peak
    chart: bars
    ask: *peaks
    units: *share
    sql: |
      SELECT node, 100 * used / total AS peak, used FROM answer
      WHERE job IS NULL AND used IS NOT NULL AND total > 0
      ORDER BY peak, node LIMIT (SELECT top FROM arguments)
