#include "format/sink.h"

#include <limits.h>
#include <math.h>
#include <string.h>

size_t rl_sink_slot(rl_sink *sink, rl_slice field) {
    RL_EACH (slot, sink->slots)
        if (rl_slice_is(field, slot->field)) {
            slot->is_found = true;
            return (size_t)(slot - sink->slots.items);
        }
    return RL_UNWANTED;
}

void rl_sink_set_integer(rl_sink *sink, size_t slot, int64_t integer) {
    if (slot == RL_UNWANTED)
        return;
    rl_slot *target = &sink->slots.items[slot];
    char *end = target->text + sizeof target->text;
    char *start = end;
    for (uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer; rest || start == end;
         rest /= 10)
        *--start = (char)('0' + rest % 10);
    if (integer < 0)
        *--start = '-';
    target->cell = (rl_slice){start, (size_t)(end - start)};
}

void rl_sink_set_number(rl_sink *sink, size_t slot, double number) {
    if (fabs(number) < 1e15 && number == trunc(number))
        rl_sink_set_integer(sink, slot, (int64_t)number);
    else if (slot != RL_UNWANTED && isfinite(number))
        rl_sink_set(sink, slot,
                    rl_slice_of(rl_number_format(sink->slots.items[slot].text, number)));
}

void rl_sink_set_time(rl_sink *sink, size_t slot, int64_t time_us) {
    /* From 1973 on, the size of the number says that it is microseconds. */
    const int64_t told_by_size = INT64_C(100000000000000);
    if (slot == RL_UNWANTED)
        return;
    if (!rl_time_in_range(time_us))
        rl_sink_set(sink, slot, rl_slice_of("a time outside the years 1 to 9999"));
    else if (time_us >= told_by_size && time_us < 1000 * told_by_size)
        rl_sink_set_integer(sink, slot, time_us);
    else
        rl_sink_set(sink, slot,
                    rl_slice_of(rl_time_format(sink->slots.items[slot].text, time_us, NULL)));
}

static void clear(rl_sink *sink) {
    RL_EACH (slot, sink->slots)
        slot->cell = (rl_slice){0};
}

rl_status rl_sink_emit(rl_sink *sink, int64_t line, rl_error *err) {
    sink->line = line;
    rl_status status = sink->operations->row(sink, err);
    if (status == RL_ERR_INPUT)
        return rl_sink_fault(sink, line, err);
    clear(sink);
    return status;
}

rl_status rl_sink_fault(rl_sink *sink, int64_t line, rl_error *err) {
    clear(sink);
    rl_error_locate(err,
                    &(rl_location){.file = sink->path, .line = line <= INT_MAX ? (int)line : 0});
    if (!sink->skips_faults)
        return RL_ERR_INPUT;
    sink->operations->note(sink, "bad row{s} skipped", line, err->message);
    return RL_OK;
}

void rl_sink_note(rl_sink *sink, int64_t line, const char *what) {
    sink->operations->note(sink, what, line, NULL);
}
