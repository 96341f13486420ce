version: 1
title: Use and billing
about: >-
  Coverage is the share of the time that the energy was measured for. The row with no account holds
  idle nodes' energy.
parameters:
  account: {kind: filter, about: only these accounts}
  every: {default: month}
panels:
  by_month:
    title: By account and month
    ask: >
      jobs=count(job) core_time:h? gpu_time:h? energy:kWh? coverage=coverage(energy):percent?
      queue_wait:min? --by account,time --every $every --unmatched
  by_account:
    title: By account
    chart: bars
    ask: >
      jobs=count(job) core_time:h? gpu_time:h? energy:kWh? coverage=coverage(energy):percent?
      queue_wait:min? --by account --unmatched
