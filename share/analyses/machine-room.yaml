version: 1
title: Machine room
parameters:
  metric: {kind: measure, default: power, about: any that reaches racks}
panels:
  racks:
    title: Racks
    chart: racks
    ask: mean=mean($metric) max=max($metric) --by rack
  jobs:
    title: Jobs in each rack
    ask: nodes=count(node) user=last(user)? application=last(application)? --by rack,job
