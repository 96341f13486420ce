version: 1
title: Any metric of a job
parameters:
  job: {required: true}
  metric: {kind: measure, default: memory_used:GiB, about: any that is sampled on nodes}
  bins: {kind: count, default: 20, about: between the least value and the greatest}
panels:
  spread:
    title: Least, mean and most
    chart: lines
    ask: min=min($metric) mean=mean($metric) max=max($metric) --by time --every $every
  nodes:
    title: Each node
    chart: [lines, heatmap]
    ask: &nodes value=mean($metric) --by node,time --every $every
  distribution:
    title: Nodes at each value
    about: A bin is named by its least value.
    chart: heatmap
    ask: *nodes
    keys: value
    sql: |
      WITH scale AS (
        SELECT min(value) AS low, (max(value) - low) / any_value(bins) AS width, any_value(bins) - 1 AS last
        FROM answer, arguments)
      SELECT low + width * if(width > 0, least(floor((value - low) / width), last), 0) AS value,
        time, count(*) AS nodes
      FROM answer, scale GROUP BY ALL ORDER BY 1 DESC, 2
