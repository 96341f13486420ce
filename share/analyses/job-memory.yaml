version: 1
title: Job memory
about: The least, the mean and the most among a job's nodes, for six lines of /proc/meminfo.
parameters:
  job: {required: true}
panels:
  active:
    title: Active
    chart: lines
    ask: >
      min=min(memory_active):GiB mean=mean(memory_active):GiB max=max(memory_active):GiB
      --by time --every $every
  available:
    title: MemAvailable
    chart: lines
    ask: >
      min=min(memory_available):GiB mean=mean(memory_available):GiB max=max(memory_available):GiB
      --by time --every $every
  writeback:
    title: Writeback
    chart: lines
    ask: >
      min=min(memory_writeback):MiB mean=mean(memory_writeback):MiB max=max(memory_writeback):MiB
      --by time --every $every
  anonymous:
    title: AnonPages
    chart: lines
    ask: >
      min=min(memory_anonymous):GiB mean=mean(memory_anonymous):GiB max=max(memory_anonymous):GiB
      --by time --every $every
  dirty:
    title: Dirty
    chart: lines
    ask: >
      min=min(memory_dirty):MiB mean=mean(memory_dirty):MiB max=max(memory_dirty):MiB
      --by time --every $every
  mapped:
    title: Mapped
    chart: lines
    ask: >
      min=min(memory_mapped):GiB mean=mean(memory_mapped):GiB max=max(memory_mapped):GiB
      --by time --every $every
