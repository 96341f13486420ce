#include "record/verdicts.h"

#include "base/index.h"
#include "base/number.h"
#include "notice/notice.h"

#include <math.h>
#include <strings.h>

/* The fields from FIRST_WORD on are an event's details. */
enum {
    TIME,
    NODE,
    ID,
    JOB,
    USER,
    VERDICT,
    CHECKED,
    CORRUPTIONS,
    FIRST_WORD,
    VALUE = FIRST_WORD + 4,
    FIRST_NUMBER,
};

/* Neither the variable nor its version tells verdicts apart, since a roll-back repeats both. As for
 * events, `job` is not among the meanings: a writer may name any. */
static const rl_store_field fields[] = {
    [TIME] = {"time", RL_FIELD_CLOCK, .meaning = "{domain: time}"},
    [NODE] = {"node", RL_FIELD_KEY, .meaning = "{domain: node}"},
    [ID] = {"id", RL_FIELD_KEY, .meaning = "{value: verdict_id}"},
    [JOB] = {"named_job", .meaning = "{value: event_job}"},
    [USER] = {"publisher", .meaning = "{value: publisher}"},
    [VERDICT] = {"verdict", .meaning = "{value: verdict}"},
    [CHECKED] = {"versions_checked", .meaning = "{value: versions_checked, units: '1'}"},
    [CORRUPTIONS] = {"corruptions", .meaning = "{value: corruptions, units: '1'}"},
    [FIRST_WORD] = {"variable", .meaning = "{value: variable}"},
    {"version", .meaning = "{value: variable_version}"},
    {"detector", .meaning = "{value: alarm_detector}"},
    {"point", .meaning = "{value: alarm_point}"},
    [VALUE] = {"value", .meaning = "{value: alarm_value}"}, /* as text, since it may be no number */
    [FIRST_NUMBER] = {"score", .meaning = "{value: alarm_score, units: '1'}"},
    {"limit", .meaning = "{value: alarm_limit, units: '1'}"},
    {"wait", .meaning = "{value: verdict_wait, units: s}"},
    {"suspicion", .meaning = "{value: suspicion, units: '1'}"},
    {"slom", .meaning = "{value: slom_score, units: '1'}"},
    {"temporal", .meaning = "{value: temporal_score, units: '1'}"},
    {"predict", .meaning = "{value: predict_score, units: '1'}"},
};

/* A sum of larger ones could overflow, and spoil every mean. */
static const double largest_number = 1e300;

bool rl_is_alarm(const rl_event *event) {
    return strcasecmp(event->space, RL_STAGE_SPACE) == 0 && !event->is_response &&
           (rl_equal(event->name, RL_VERSION_SUSPECT) || rl_equal(event->name, RL_VERSION_DAMAGED));
}

uint64_t rl_verdict_origin(uint64_t origin, const char *user) {
    return origin >> 32 << 32 | (uint32_t)rl_index_hash(rl_slice_of(user));
}

static const char *id_of(char out[RL_EVENT_ID_SIZE], const rl_event *event,
                         rl_verdict_source source) {
    const char *id = rl_detail_named(event, "verdict_id");
    rl_event named = {0};
    if (!id || !rl_notice_read_id(&named, id))
        return rl_event_id(out, event);
    if (source == RL_AS_CLAIMED)
        named.origin = rl_verdict_origin(named.origin, event->user);
    return rl_event_id(out, &named);
}

static rl_intake_table *table_in(rl_intake *intake) {
    rl_intake_table *table = rl_intake_table_named(intake, rl_slice_of(RL_VERDICT_TABLE));
    rl_store_table *description = rl_intake_description(table);
    description->options = "{events: true}";
    for (size_t i = description->fields.count; i < RL_COUNT_OF(fields); i++) {
        rl_intake_field(table, rl_slice_of(fields[i].name), fields[i].role);
        description->fields.items[i].meaning = fields[i].meaning;
    }
    return table;
}

static void set_text(rl_intake_table *table, size_t field, const char *text) {
    if (!text || !*text)
        return;
    rl_arena scratch = {0};
    /* A cell that says "nan" is taken to be missing. */
    const char *harmless = field == VALUE && rl_equal(text, "nan")
                               ? "not a number"
                               : rl_notice_harmless(&scratch, rl_slice_of(text));
    rl_intake_set(table, field, rl_stored_text(rl_slice_of(harmless)));
    rl_arena_release(&scratch);
}

static void set_number(rl_intake_table *table, size_t field, const char *text) {
    double number = 0;
    if (text && rl_number_parse(&number, rl_slice_of(text)) && fabs(number) <= largest_number)
        rl_intake_set(table, field, rl_stored_real(number));
}

static void set_count(rl_intake_table *table, size_t field, uint64_t count) {
    rl_intake_set(table, field, (rl_stored_value){RL_STORED_INTEGER, .word = count});
}

void rl_verdict_intake_add(rl_intake *intake, const rl_event *event, int64_t time_us,
                           rl_verdict_source source) {
    char id[RL_EVENT_ID_SIZE];
    bool is_alarm = rl_is_alarm(event);
    rl_intake_table *table = table_in(intake);
    rl_intake_begin_row(table, TIME, time_us);
    set_text(table, NODE, event->node);
    set_text(table, ID, id_of(id, event, source));
    set_text(table, JOB, event->job);
    set_text(table, USER, event->user);
    set_text(table, VERDICT,
             !is_alarm                                   ? "clean"
             : rl_equal(event->name, RL_VERSION_DAMAGED) ? "damaged"
                                                         : "suspect");
    if (source == RL_AS_CHECKED)
        set_count(table, CHECKED, 1);
    set_count(table, CORRUPTIONS, is_alarm ? rl_event_count(event) : 0);
    for (size_t i = FIRST_WORD; i < RL_COUNT_OF(fields); i++)
        (i < FIRST_NUMBER ? set_text : set_number)(table, i,
                                                   rl_detail_named(event, fields[i].name));
}
