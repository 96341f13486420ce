version: 1
title: File systems
about: The load on Lustre and other shared file systems, as their clients count it.
parameters:
  filesystem: {kind: filter, about: only these file systems}
  top: {kind: count, default: 10, about: rows in each table}
panels:
  rates:
    title: Mean and peak rates
    ask: >
      read=sum(rate(bytes_read)):MB/s? peak_read=max(sum(rate(bytes_read))):MB/s?
      written=sum(rate(bytes_written)):MB/s? peak_written=max(sum(rate(bytes_written))):MB/s?
      opens=sum(rate(file_opens))? peak_opens=max(sum(rate(file_opens)))?
      --by filesystem
  traffic:
    title: Traffic
    chart: lines
    ask: >
      read=sum(rate(bytes_read)):MB/s? written=sum(rate(bytes_written)):MB/s?
      --by time,filesystem --every $every
  top_jobs:
    title: Jobs that move the most
    chart: bars
    ask: &by_job >
      read=bytes_read:GB written=bytes_written:GB opens=file_opens?
      --by job,user --where filesystem~*
    sql: |
      SELECT * FROM answer
      ORDER BY coalesce(read, 0) + coalesce(written, 0) DESC, job LIMIT (SELECT top FROM arguments)
  top_users:
    title: Users who move the most
    chart: bars
    ask: *by_job
    sql: |
      SELECT user, sum(COLUMNS(* EXCLUDE (job, user))) FROM answer GROUP BY user
      ORDER BY coalesce(sum(read), 0) + coalesce(sum(written), 0) DESC, user
      LIMIT (SELECT top FROM arguments)
  top_openers:
    title: Jobs that open the most files
    about: These load the metadata servers, however little they move.
    chart: bars
    ask: opens=file_opens --by job,user --where filesystem~* --sort -opens --limit $top
  roles:
    title: Login against compute nodes
    chart: bars
    ask: >
      read=bytes_read:GB? written=bytes_written:GB? opens=file_opens?
      --by node_role --where filesystem~*
