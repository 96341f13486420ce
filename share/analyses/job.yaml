version: 1
title: Job information
parameters:
  job: {required: true}
panels:
  facts:
    title: Who and when
    ask: >
      user=last(user)? account=last(account)? name=last(job_name)? partition=last(partition)?
      state=last(job_state)? start=min(time) end=max(time) --by job
  nodes:
    title: Nodes
    ask: node --by job
    # Numbers that follow each other become one range, as in a hostlist.
    sql: |
      WITH parts AS (
        SELECT job, node, regexp_replace(node, '[0-9]{1,18}$', '') AS stem,
          regexp_extract(node, '[0-9]{1,18}$') AS digits, try_cast(digits AS BIGINT) AS n
        FROM answer),
      numbered AS (
        SELECT *, n - row_number() OVER (PARTITION BY job, stem, length(digits) ORDER BY n) AS run
        FROM parts),
      runs AS (
        SELECT job, stem, min(n) AS n, count(*) AS nodes, min(node) AS first,
          if(count(*) > 1, stem || '[' || min(digits) || '-' || max(digits) || ']', min(node)) AS text
        FROM numbered GROUP BY job, stem, length(digits), run)
      SELECT job, sum(nodes)::BIGINT AS nodes, first(first ORDER BY stem, n) AS first_node,
        string_agg(text, ',' ORDER BY stem, n) AS node_list
      FROM runs GROUP BY job ORDER BY job
