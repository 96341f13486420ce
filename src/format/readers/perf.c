/* `perf stat -x -I`: each line is an event's count in one interval, at one place. The counts are
 * added up into counters that start at 0, so that rates follow and the first interval is kept. Each
 * run is a series of its own, since runs on one node may overlap. */
#include "base/scanner.h"
#include "format/readers/perf/count.h"
#include "format/stamp.h"

enum { MAX_EVENTS = 1000, MAX_PLACES = 20000, MAX_SERIES = 1000000 };

#define HOW_TO_EXPORT "export with: LC_ALL=C perf stat -x, -I 1000 -o FILE"
#define COUNTER_OF(what) "{value: " what ", as: counter}"

static const struct {
    const char *event, *unit, *meaning;
} meanings[] = {
    {"instructions", "", COUNTER_OF("instructions")},
    {"cycles", "", COUNTER_OF("cycles")},
    {"cache-misses", "", COUNTER_OF("cache_misses")},
    {"page-faults", "", COUNTER_OF("page_faults")},
    {"context-switches", "", COUNTER_OF("context_switches")},
    {"task-clock", "msec", COUNTER_OF("cpu_time, units: ms")},
    {"msr/aperf/", "", COUNTER_OF("aperf")},
    {"msr/mperf/", "", COUNTER_OF("mperf")},
    {"power/energy-pkg/", "Joules", COUNTER_OF("cpu_energy, units: J")},
    {"power/energy-ram/", "Joules", COUNTER_OF("memory_energy, units: J")},
};

static const char *const aliases[][2] = {
    {"cpu-cycles", "cycles"},
    {"faults", "page-faults"},
    {"cs", "context-switches"},
};

typedef enum level { WHOLE, CPU, SOCKET, CORE, PART, LEVEL_COUNT } level;

static const char *const table_names[LEVEL_COUNT] = {"", "cpu", "socket", "core", "part"};

typedef struct event {
    const char *field;
    /* Of the plain event, and NULL if it has none. */
    const char *plain, *meaning;
    bool is_plain, is_user_only;
} event;

typedef struct series {
    double total;
    bool has_count;  /* in this interval */
    bool is_running; /* it had a count in the one before */
} series;

typedef struct place {
    level level;
    rl_slice socket, member;
    int64_t line;            /* its first in this interval, or 0 */
    RL_ARRAY(series) series; /* by event */
} place;

typedef struct run {
    rl_arena arena;
    const char *name; /* NULL until its start is known */
    int64_t start_us, previous_us, elapsed_us;
    rl_index event_names, place_names;
    RL_ARRAY(event) events;
    RL_ARRAY(place) places;
    RL_ARRAY(size_t) active; /* its first `active_count` are the places of this interval */
    size_t active_count;
    size_t variants[RL_COUNT_OF(meanings)]; /* events that are that one, with any modifier */
} run;

typedef struct perf {
    rl_listing listing;
    rl_draft rows[LEVEL_COUNT];
    run run;
} perf;

static size_t meaning_number(rl_slice name) {
    size_t i = 0;
    while (i < RL_COUNT_OF(meanings) && !rl_slice_is(name, meanings[i].event))
        i++;
    return i;
}

static event describe_event(run *r, const rl_perf_count *count) {
    rl_slice modifiers = count->event;
    rl_slice name = rl_slice_cut(&modifiers, ':');
    for (size_t i = 0; i < RL_COUNT_OF(aliases); i++)
        if (rl_slice_is(name, aliases[i][0]))
            name = rl_slice_of(aliases[i][1]);
    event found = {.field = rl_copy(&r->arena, modifiers.data ? count->event : name),
                   .is_plain = !modifiers.data,
                   .is_user_only = rl_slice_is(modifiers, "u")};
    size_t known = meaning_number(name);
    if (known < RL_COUNT_OF(meanings) && rl_slice_is(count->unit, meanings[known].unit)) {
        found.plain = meanings[known].event;
        found.meaning = meanings[known].meaning;
        r->variants[known]++;
    }
    return found;
}

/* A core goes by its number, as in cpuinfo, unless it is on a further die. */
static place describe_place(rl_slice name) {
    if (!name.length || rl_slice_strip_start(&name, "CPU"))
        return (place){.level = name.length ? CPU : WHOLE, .member = name};
    if (!rl_slice_strip_start(&name, "S"))
        return (place){.level = PART, .member = name};
    rl_slice whole = {name.data - 1, name.length + 1};
    place found = {.level = SOCKET, .socket = rl_slice_cut(&name, '-')};
    if (!name.data)
        return found;
    rl_slice last = name;
    if (last.length && last.data[0] == 'D')
        rl_slice_cut(&last, '-');
    if (!rl_slice_strip_start(&last, "C") || !last.length || !rl_is_digit(last.data[0]))
        return (place){.level = PART, .member = whole};
    rl_slice die = name;
    found.level = CORE;
    found.member = name.data[0] == 'C' || rl_slice_strip_start(&die, "D0-") ? last : name;
    return found;
}

static void put_domains(perf *p, const place *at, int64_t elapsed_us) {
    rl_draft *row = &p->rows[at->level];
    char time[RL_TIME_TEXT_SIZE];
    int64_t time_us = p->run.start_us + elapsed_us;
    rl_draft_put(row, "time", "{domain: time}",
                 rl_slice_of(rl_time_in_range(time_us) ? rl_time_format(time, time_us, NULL)
                                                       : "a time past the year 9999"));
    rl_draft_put(row, "run", "{domain: perf_run}", rl_slice_of(p->run.name));
    if (at->level == SOCKET || at->level == CORE)
        rl_draft_put(row, "socket", "{domain: socket}", at->socket);
    if (at->level == CPU)
        rl_draft_put(row, "cpu", "{domain: cpu}", at->member);
    if (at->level == CORE)
        rl_draft_put(row, "core", "{domain: core}", at->member);
    if (at->level == PART)
        rl_draft_put(row, "part", "{domain: device}", at->member);
}

/* perf adds ":u" by itself for a user who may not watch the kernel, so where that is the only form
 * it stands for the event. At a place, task-clock runs while the CPU idles. */
static bool gives_meaning(const run *r, const place *at, const event *e) {
    if (!e->meaning || (at->level != WHOLE && rl_equal(e->plain, "task-clock")))
        return false;
    return e->is_plain ||
           (e->is_user_only && r->variants[meaning_number(rl_slice_of(e->plain))] == 1);
}

static void put_total(perf *p, const place *at, const event *e, double total) {
    char text[RL_NUMBER_TEXT_SIZE];
    rl_slice cell = rl_slice_of(rl_number_format(text, total));
    rl_draft_put(&p->rows[at->level], e->field, NULL, cell);
    if (gives_meaning(&p->run, at, e))
        rl_draft_put(&p->rows[at->level], e->plain, e->meaning, cell);
}

/* After a lost count the counter starts again, which reads as a reset and not as a quiet step. */
static void emit_zeros(perf *p, const place *at) {
    bool has_any = false;
    for (size_t i = 0; i < at->series.count; i++) {
        const event *e = &p->run.events.items[i];
        if (!at->series.items[i].has_count || at->series.items[i].is_running)
            continue;
        put_total(p, at, e, 0);
        has_any = true;
        if (!e->is_plain && gives_meaning(&p->run, at, e))
            rl_listing_note(&p->listing, at->line, "event{s} counted in user mode only");
    }
    if (!has_any)
        return;
    put_domains(p, at, p->run.previous_us);
    rl_draft_emit(&p->rows[at->level], at->line);
}

static void emit_totals(perf *p, place *at) {
    put_domains(p, at, p->run.elapsed_us);
    for (size_t i = 0; i < at->series.count; i++) {
        series *s = &at->series.items[i];
        if (s->has_count)
            put_total(p, at, &p->run.events.items[i], s->total);
        *s = (series){.total = s->has_count ? s->total : 0, .is_running = s->has_count};
    }
    rl_draft_emit(&p->rows[at->level], at->line);
    at->line = 0;
}

static void end_interval(perf *p) {
    run *r = &p->run;
    for (size_t i = 0; i < r->active_count; i++) {
        emit_zeros(p, &r->places.items[r->active.items[i]]);
        emit_totals(p, &r->places.items[r->active.items[i]]);
    }
    r->active_count = 0;
    r->previous_us = r->elapsed_us;
}

static void end_run(perf *p) {
    end_interval(p);
    rl_arena_release(&p->run.arena);
    p->run = (run){0};
}

static void start_run(perf *p, rl_slice time) {
    end_run(p);
    const rl_zone *zone = p->listing.sink ? p->listing.sink->zone : NULL;
    if (!rl_time_parse(&p->run.start_us, time, zone, RL_EPOCH_BY_SIZE))
        rl_listing_refuse(&p->listing, HOW_TO_EXPORT, "'%s' is not a time", RL_SHOWN(time));
    p->run.name = rl_format(&p->run.arena, "%s:%lld", p->listing.input->path,
                            (long long)p->listing.lines.number);
}

/* Where nobody asks for times, any will do. */
static rl_slice time_in_name(rl_sink *sink) {
    size_t slot = sink ? rl_sink_slot(sink, rl_slice_of("time")) : RL_UNWANTED;
    return slot == RL_UNWANTED ? rl_slice_of("0") : sink->slots.items[slot].in_name;
}

/* NULL past a limit. */
static series *find_series(perf *p, const rl_perf_count *count) {
    run *r = &p->run;
    size_t e = rl_index_add(&r->event_names, &r->arena, count->event);
    size_t i = rl_index_add(&r->place_names, &r->arena, count->place);
    if (e == r->events.count)
        RL_PUSH(&r->arena, &r->events, describe_event(r, count));
    if (i == r->places.count) {
        RL_PUSH(&r->arena, &r->places, describe_place(r->place_names.names.items[i]));
        RL_PUSH(&r->arena, &r->active, 0);
    }
    if (e >= MAX_EVENTS || i >= MAX_PLACES || r->events.count * r->places.count > MAX_SERIES ||
        count->event.length > RL_LISTING_MAX_NAME || count->place.length > RL_LISTING_MAX_NAME) {
        rl_listing_refuse(&p->listing, NULL,
                          "a run may have 1,000 events at 20,000 places, 1,000,000 of both, "
                          "and names of 256 bytes");
        return NULL;
    }
    place *at = &r->places.items[i];
    while (at->series.count <= e)
        RL_PUSH(&r->arena, &at->series, {0});
    if (!at->line) {
        at->line = p->listing.lines.number;
        r->active.items[r->active_count++] = i;
    }
    return &at->series.items[e];
}

static void add_count(perf *p, const rl_perf_count *count) {
    int64_t line = p->listing.lines.number;
    series *s = find_series(p, count);
    if (!s || count->outcome == RL_PERF_ABSENT)
        return;
    /* An event in several groups is counted in each, and those are the same occurrences. */
    if (s->has_count) {
        rl_listing_note(&p->listing, line, "repeated count{s} of an event left out");
        return;
    }
    if (count->outcome == RL_PERF_LOST) {
        rl_listing_note(&p->listing, line, "count{s} that perf had no counter for");
        return;
    }
    if (count->outcome == RL_PERF_SCALED)
        rl_listing_note(&p->listing, line, "count{s} that perf scaled up from part of an interval");
    s->has_count = true;
    s->total += count->value;
}

static void take_count(perf *p, const rl_perf_count *count) {
    if (!p->run.name && rl_stamp_is_in_name(p->listing.input))
        start_run(p, time_in_name(p->listing.sink));
    if (!p->run.name || count->elapsed_us < p->run.elapsed_us) {
        rl_listing_refuse(&p->listing, HOW_TO_EXPORT ", or put the output of 'date -Is' first",
                          "the run has no '# started on' line, and its times are relative to that");
        return;
    }
    if (count->elapsed_us > p->run.elapsed_us)
        end_interval(p);
    p->run.elapsed_us = count->elapsed_us;
    add_count(p, count);
}

static rl_status parse(rl_listing listing) {
    perf p = {.listing = listing};
    for (size_t i = 0; i < LEVEL_COUNT; i++)
        p.rows[i] = (rl_draft){.listing = &p.listing, .table = table_names[i]};
    while (rl_listing_next(&p.listing)) {
        rl_slice line = rl_slice_trim(p.listing.lines.text);
        rl_perf_count count;
        rl_stamp stamp;
        const char *cause = rl_perf_count_parse(&count, line);
        if (!cause && count.outcome != RL_PERF_REMARK)
            take_count(&p, &count);
        else if (cause && rl_stamp_parse(&stamp, line))
            start_run(&p, rl_slice_of(stamp.text));
        else if (cause && line.length && line.data[0] != '#')
            rl_listing_fault(&p.listing, HOW_TO_EXPORT, "%s", cause);
    }
    end_run(&p);
    return rl_listing_finish(&p.listing);
}

static bool perf_recognises(rl_slice head, const char *path) {
    (void)path;
    rl_slice line;
    rl_stamp stamp;
    rl_perf_count count;
    while (rl_head_next(&line, &head)) {
        if (rl_slice_strip_start(&line, "# started on "))
            return true;
        if (line.data[0] != '#' && !rl_stamp_parse(&stamp, line))
            return !rl_perf_count_parse(&count, line) && count.has_running_time;
    }
    return false;
}

static rl_status perf_survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    return parse(rl_listing_of(findings, NULL, input, err));
}

static rl_status perf_read(rl_sink *sink, const rl_input *input, rl_error *err) {
    return parse(rl_listing_of(NULL, sink, input, err));
}

const rl_record_format rl_format_perf = {
    .name = "perf",
    .recognises = perf_recognises,
    .survey = perf_survey,
    .read = perf_read,
};
