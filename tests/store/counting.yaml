# A question takes samples of one series and time for one, but counts every event. So with this
# catalog a row that the store gave twice would show. The tests name the store with --store.
store:
  path: unused
  tables:
    probe: {events: true}
