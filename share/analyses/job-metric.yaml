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
    ask: &nodes value=mean($metric) --by time,node --every $every
  distribution:
    title: Nodes at each value
    about: A bin is named by its least value.
    chart: heatmap
    ask: *nodes
    keys: value
    sql: |
      WITH scale AS (
        SELECT min(value) AS low, (max(value) - low) / any_value(bins) AS width,
          if(width > 0, any_value(bins), 1) AS bins
        FROM answer, arguments),
      counts AS (
        SELECT time, if(width > 0, least(floor((value - low) / width), bins - 1), 0) AS bin,
          count(*) AS nodes
        FROM answer, scale GROUP BY ALL)
      SELECT time, low + width * bin AS value, coalesce(nodes, 0) AS nodes
      FROM (SELECT DISTINCT time FROM answer)
        CROSS JOIN (SELECT low, width, unnest(range(bins)) AS bin FROM scale)
        LEFT JOIN counts USING (time, bin)
      ORDER BY time, bin DESC
