version: 1
title: Waste
about: What jobs held and did not use. Each answers only for its own part of a shared node.
parameters:
  top: {kind: count, default: 10, about: rows in each table}
panels:
  cores_by_user:
    title: Users by idle cores
    chart: bars
    # Each way gives a job's measured hours, as `held` and `busy`.
    ask: &cores
      # Its own control groups.
      - words: used=mean(sum(rate(cpu_time))) held=core_time:h hours=elapsed:h --by job,user,node
        sql: SELECT job, user, held, used * hours AS busy FROM answer WHERE used IS NOT NULL
      # The scheduler's accounts, which are whole only once it has ended.
      - words: busy=cpu_time:h held=core_time:h --by job,user --where job_state!=RUNNING,SUSPENDED
        sql: SELECT * FROM answer WHERE busy IS NOT NULL
      # Its part of each node's busy time.
      - words: >
          used=sum(rate(user_time)) kernel=sum(rate(system_time)) held=core_time:h hours=elapsed:h
          --by job,user,node
        sql: |
          SELECT job, user, held, (used + coalesce(kernel, 0)) * hours AS busy
          FROM answer WHERE used IS NOT NULL
    units: &hours {idle: h, held: h, share: percent}
    sql: &by_user |
      WITH jobs AS (
        SELECT job, user, sum(held) AS held, greatest(sum(held) - sum(busy), 0) AS idle
        FROM answer GROUP BY ALL HAVING sum(held) > 0)
      SELECT user, sum(idle) AS idle, sum(held) AS held, 100 * sum(idle) / sum(held) AS share
      FROM jobs GROUP BY user ORDER BY idle DESC, user LIMIT (SELECT top FROM arguments)
  cores_by_job:
    title: Jobs by idle cores
    chart: bars
    ask: *cores
    units: *hours
    sql: &by_job |
      WITH jobs AS (
        SELECT job, user, sum(held) AS held, greatest(sum(held) - sum(busy), 0) AS idle
        FROM answer GROUP BY ALL HAVING sum(held) > 0)
      SELECT job, user, idle, held, 100 * idle / held AS share
      FROM jobs ORDER BY idle DESC, job LIMIT (SELECT top FROM arguments)
  gpus_by_user:
    title: Users by idle GPUs
    chart: bars
    ask: &gpus
      words: used=mean(gpu_utilization) held=gpu_time:h --by job,user
      sql: SELECT job, user, held, used * held AS busy FROM answer WHERE used IS NOT NULL
    units: *hours
    sql: *by_user
  gpus_by_job:
    title: Jobs by idle GPUs
    chart: bars
    ask: *gpus
    units: *hours
    sql: *by_job
  memory_by_user:
    title: Users by unused memory
    about: What was requested beyond the job's peak, for as long as it ran.
    chart: bars
    ask: &memory
      # Its own control groups.
      - words: >
          peak=max(sum(job_memory_used)):GiB asked=memory_requested:GiB hours=elapsed:h
          --by job,user,node
        sql: &unused |
          SELECT job, user, asked * hours AS held, least(peak, asked) * hours AS busy
          FROM answer WHERE peak IS NOT NULL
      # Each node's peak, which is at least the job's.
      - words: peak=max(memory_used):GiB asked=memory_requested:GiB hours=elapsed:h --by job,user,node
        sql: *unused
    units: &memory_hours {idle: GiB h, held: GiB h, share: percent}
    sql: *by_user
  memory_by_job:
    title: Jobs by unused memory
    chart: bars
    ask: *memory
    units: *memory_hours
    sql: *by_job
  energy_by_user:
    title: Users by energy on idle cores
    about: A job's energy, times the share of its cores that were idle.
    chart: bars
    ask: &energy
      - words: used=mean(sum(rate(cpu_time))) cores held=energy:kWh --by job,user,node
        sql: SELECT job, user, held, held * used / cores AS busy FROM answer WHERE busy IS NOT NULL
      - words: used=cpu_time core_time held=energy:kWh --by job,user --where job_state!=RUNNING,SUSPENDED
        sql: SELECT job, user, held, held * used / core_time AS busy FROM answer WHERE busy IS NOT NULL
      - words: used=sum(rate(user_time)) kernel=sum(rate(system_time)) cores held=energy:kWh --by job,user,node
        sql: |
          SELECT job, user, held, held * (used + coalesce(kernel, 0)) / cores AS busy
          FROM answer WHERE busy IS NOT NULL
    units: &kwh {idle: kWh, held: kWh, share: percent}
    sql: *by_user
  energy_by_job:
    title: Jobs by energy on idle cores
    chart: bars
    ask: *energy
    units: *kwh
    sql: *by_job
