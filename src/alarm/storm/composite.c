/* A storm as an event, and back. */
#include "alarm/storm/internal.h"

#include "base/hostlist.h"
#include "base/list.h"
#include "base/natural.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The shares of the details that the lists may take, and those of the payload. */
static const struct roll_form {
    const char *key, *count_key;
    size_t room, brief_room;
} forms[RL_ROLL_COUNT] = {
    [RL_ROLL_NODES] = {"nodes", "node_count", 3600, 80},
    [RL_ROLL_JOBS] = {"jobs", "job_count", 1000, 70},
    [RL_ROLL_JOBS_HIT] = {"jobs_hit", "job_hit_count", 1000, 0},
    [RL_ROLL_SYMPTOMS] = {"symptoms", "symptom_count", 1000, 0},
    [RL_ROLL_USERS] = {"users", "user_count", 200, 0},
};

typedef struct entry {
    rl_slice name, key;
    uint64_t rank;
} entry;

static int by_rank_and_name(const void *left, const void *right) {
    const entry *a = left, *b = right;
    int order =
        a->rank != b->rank ? (a->rank < b->rank ? 1 : -1) : rl_slice_compare(a->key, b->key);
    return order ? order : rl_slice_compare(a->name, b->name);
}

/* In natural order, except that symptoms come with their counts, the commonest first. */
static rl_strings sorted(rl_arena *arena, const rl_storm *storm, rl_storm_list roll) {
    const rl_name_counts *tally = &storm->rolls[roll];
    size_t count = tally->counts.count;
    bool is_ranked = roll == RL_ROLL_SYMPTOMS;
    entry *entries = RL_NEW_ARRAY(arena, entry, count);
    for (size_t i = 0; i < count; i++) {
        rl_slice name = tally->names.names.items[i];
        unsigned char *key = rl_arena_alloc(arena, name.length, RL_NATURAL_GROWTH);
        entries[i] =
            (entry){name, rl_natural_key(key, name), is_ranked ? tally->counts.items[i] : 0};
    }
    qsort(entries, count, sizeof *entries, by_rank_and_name);
    rl_strings names = {RL_NEW_ARRAY(arena, const char *, count), count};
    for (size_t i = 0; i < count; i++)
        names.items[i] =
            is_ranked ? rl_format(arena, "%s=%" PRIu64, entries[i].name.data, entries[i].rank)
                      : entries[i].name.data;
    return names;
}

static const char *list_of(rl_arena *arena, rl_storm_list roll, rl_strings names) {
    return roll == RL_ROLL_NODES ? rl_hostlist_word(arena, names) : rl_join(arena, names, ",");
}

/* Leaves in `names` about as many as fit, so that what is listed is always a sound list. */
static const char *fitting_list(rl_arena *arena, rl_storm_list roll, rl_strings *names,
                                size_t room) {
    for (;;) {
        const char *list = list_of(arena, roll, *names);
        size_t length = strlen(list);
        if (length <= room)
            return list;
        names->count = names->count * room / length;
    }
}

static const char *brief_list(rl_arena *arena, rl_storm_list roll, rl_strings names) {
    size_t count = names.count;
    const char *list = fitting_list(arena, roll, &names, forms[roll].brief_room);
    return names.count == count ? list
                                : rl_format(arena, "%s and %zu more", list, count - names.count);
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void add_heading(rl_text *text, const rl_storm *storm) {
    rl_slice rest = storm->group;
    for (const char *key, *value; rl_detail_next(&key, &value, &rest);)
        if (!rl_equal(key, "rule") && !rl_equal(key, "category"))
            rl_text_add(text, "%s%s %s", text->length ? ", " : "", key, value);
    if (text->length)
        rl_text_add(text, ": ");
}

/* "rack 17: 14 hardware.memory events on 12 nodes (n[01-12]) in 3.2s; jobs 7,9; ECC=12, MCE=2" */
static const char *sentence(rl_arena *arena, const rl_storm *storm, uint64_t events,
                            const rl_strings rolls[RL_ROLL_COUNT], bool is_end) {
    const int64_t tenth_us = RL_SECOND_US / 10;
    char length[RL_TIME_TEXT_SIZE];
    rl_strings nodes = rolls[RL_ROLL_NODES], jobs = rolls[RL_ROLL_JOBS];
    rl_text text = {.arena = arena};
    add_heading(&text, storm);
    rl_text_add(&text, "%s%" PRIu64 " %.*s%sevent%s", is_end ? "ended, after " : "", events,
                (int)storm->cause.length, storm->cause.length ? storm->cause.data : "",
                storm->cause.length ? " " : "", plural(events));
    if (nodes.count && !rl_storm_member(storm, "node"))
        rl_text_add(&text, " on %zu node%s (%s)", nodes.count, plural(nodes.count),
                    brief_list(arena, RL_ROLL_NODES, nodes));
    int64_t tenths = (storm->last_us - storm->first_us + tenth_us - 1) / tenth_us;
    rl_text_add(&text, " within %s", rl_duration_format(length, (tenths ? tenths : 1) * tenth_us));
    if (jobs.count && !rl_storm_member(storm, "job"))
        rl_text_add(&text, "; job%s %s", plural(jobs.count), brief_list(arena, RL_ROLL_JOBS, jobs));
    const rl_strings symptoms = rolls[RL_ROLL_SYMPTOMS];
    for (size_t i = 0; i < symptoms.count && text.length <= RL_LONGEST_BULLETIN; i++)
        rl_text_add(&text, "%s %s", i ? "," : ";", strchr(symptoms.items[i], '/') + 1);
    return rl_fitted(arena, (rl_slice){text.data, text.length}, RL_LONGEST_BULLETIN);
}

static rl_slice details_of(rl_arena *arena, const rl_storm *storm, uint64_t events,
                           const rl_strings rolls[RL_ROLL_COUNT]) {
    char time[RL_TIME_TEXT_SIZE];
    rl_text details = {.arena = arena};
    rl_text_append(&details, storm->group);
    rl_detail_add(&details, "cause", storm->cause.length ? rl_copy(arena, storm->cause) : "");
    rl_detail_add(&details, "first", rl_time_format(time, storm->first_us, NULL));
    rl_detail_add(&details, "last", rl_time_format(time, storm->last_us, NULL));
    rl_detail_add(&details, "event_count", rl_format(arena, "%" PRIu64, events));
    for (rl_storm_list roll = 0; roll < RL_ROLL_COUNT; roll++) {
        rl_strings names = rolls[roll];
        rl_detail_add(&details, forms[roll].count_key, rl_format(arena, "%zu", names.count));
        rl_detail_add(&details, forms[roll].key,
                      fitting_list(arena, roll, &names, forms[roll].room));
    }
    return (rl_slice){details.data, details.length};
}

rl_event rl_composite_make(rl_arena *arena, const rl_storm *storm, bool is_end) {
    const rl_storm_rule *rule = storm->rule;
    rl_strings rolls[RL_ROLL_COUNT];
    for (rl_storm_list roll = 0; roll < RL_ROLL_COUNT; roll++)
        rolls[roll] = sorted(arena, storm, roll);
    /* After a restart, history may no longer hold all that was told of. */
    uint64_t events = storm->events > storm->told ? storm->events : storm->told;
    rl_severity severity = rule->severity == RL_NO_SEVERITY ? storm->severity : rule->severity;
    return (rl_event){
        .space = RL_STORM_SPACE,
        .name = rl_format(arena, "%s%s", rule->event_name, is_end ? RL_ENDED : ""),
        .severity = rl_severity_name(is_end ? RL_INFO : severity),
        .job = rl_storm_member(storm, "job"),
        .node = rolls[RL_ROLL_NODES].count == 1 ? rolls[RL_ROLL_NODES].items[0] : NULL,
        .client = "correlate",
        .payload = rl_slice_of(sentence(arena, storm, events, rolls, is_end)),
        .details = details_of(arena, storm, events, rolls),
        .time_us = is_end ? storm->last_us : storm->first_us,
    };
}

static bool read_time(int64_t *out_us, const rl_event *event, const char *key) {
    const char *text = rl_detail_named(event, key);
    return text && rl_time_parse(out_us, rl_slice_of(text), NULL, RL_EPOCH_BY_SIZE);
}

/* The details before the cause. */
static rl_slice group_of(const rl_event *event) {
    rl_slice rest = event->details;
    for (const char *key, *value; rl_detail_next(&key, &value, &rest);)
        if (rl_equal(key, "cause"))
            return (rl_slice){event->details.data, (size_t)(key - event->details.data)};
    return (rl_slice){0};
}

static void recall_names(rl_correlator *correlator, rl_storm *storm, const rl_event *event) {
    for (rl_storm_list roll = RL_ROLL_NODES; roll <= RL_ROLL_JOBS_HIT; roll++) {
        const char *list = rl_detail_named(event, forms[roll].key);
        rl_strings names = {0};
        rl_arena_clear(&correlator->scratch);
        if (list && rl_list_expand(&names, &correlator->scratch, rl_slice_of(list), NULL) == RL_OK)
            RL_EACH (name, names)
                if (strlen(*name) <= RL_LONGEST_EVENT_LABEL)
                    rl_storm_enrol(correlator, storm, roll, *name, 0);
    }
}

/* A recalled storm has its names and its times, and gets its counts again from the replay. */
void rl_correlator_recall(rl_correlator *correlator, const rl_event *composite) {
    const rl_storm_rule *rule = NULL;
    RL_EACH (each, correlator->rules->rules)
        if (rl_equal(each->name, rl_detail_named(composite, "rule")))
            rule = each;
    const char *count = rl_detail_named(composite, "event_count");
    rl_slice group = group_of(composite);
    int64_t first_us = 0, last_us = 0;
    if (!rule || !count || !group.length || !read_time(&first_us, composite, "first") ||
        !read_time(&last_us, composite, "last"))
        return;

    bool is_end = !rl_equal(composite->name, rule->event_name);
    if (correlator->storms.all.count == RL_MOST_STORMS)
        rl_storms_tidy(&correlator->storms, composite->accepted_us);
    rl_storm *storm = is_end ? rl_storms_find(&correlator->storms, group) : NULL;
    while (storm && !(storm->first_us >= first_us && storm->first_us <= last_us))
        storm = storm->twin;
    if (!storm && !(storm = rl_storm_open(correlator, rule, group, first_us)))
        return;
    storm->first_us = storm->from_us = first_us;
    storm->last_us = last_us;
    storm->to_us = is_end || last_us > storm->to_us ? last_us : storm->to_us;
    storm->laps.are_over = is_end;
    storm->heard_us = composite->accepted_us;
    storm->told = strtoull(count, NULL, 10);
    storm->is_announced = correlator->is_busy = true;
    storm->has_ended = is_end;
    storm->is_open = !is_end;
    recall_names(correlator, storm, composite);
}
