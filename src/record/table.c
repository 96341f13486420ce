#include "record/table.h"

#include "base/ascii.h"
#include "notice/notice.h"
#include "record/verdicts.h"

#include <strings.h>

enum { TIME, NODE, ID, SPACE, NAME, SEVERITY, JOB, USER, PAYLOAD, JSON, EVENTS, FAULTS, FIELDS };

/* Anyone may publish anything, so neither `job` nor `user` is among the meanings: those say whose a
 * job is, and who may see it. */
static const rl_store_field fields[FIELDS] = {
    [TIME] = {"time", RL_FIELD_CLOCK, .meaning = "{domain: time}"},
    [NODE] = {"node", RL_FIELD_KEY, .meaning = "{domain: node}"},
    [ID] = {"id", RL_FIELD_KEY, .meaning = "{value: event_id}"},
    [SPACE] = {"space", .meaning = "{value: event_space}"},
    [NAME] = {"name", .meaning = "{value: event_name}"},
    [SEVERITY] = {"severity", .meaning = "{value: severity}"},
    [JOB] = {"named_job", .meaning = "{value: event_job}"},
    [USER] = {"publisher", .meaning = "{value: publisher}"},
    [PAYLOAD] = {"payload", .meaning = "{value: event_payload}"},
    [JSON] = {"json", .meaning = "{value: event_json}"},
    [EVENTS] = {"events", .meaning = "{value: events}"},
    [FAULTS] = {"faults", .meaning = "{value: faults}"},
};

static rl_intake_table *table_in(rl_intake *intake) {
    return rl_intake_table_named(intake, rl_slice_of(RL_EVENT_TABLE));
}

rl_intake *rl_event_intake_create(void) {
    rl_intake *intake = rl_intake_create();
    rl_intake_table *table = table_in(intake);
    rl_store_table *description = rl_intake_description(table);
    description->options = "{events: true}";
    for (size_t i = 0; i < FIELDS; i++) {
        rl_intake_field(table, rl_slice_of(fields[i].name), fields[i].role);
        description->fields.items[i].meaning = fields[i].meaning;
    }
    return intake;
}

static bool is_composite(const rl_event *event) {
    return strcasecmp(event->space, RL_STORM_SPACE) == 0;
}

static bool is_alert(const rl_event *event) {
    return strcasecmp(event->space, RL_ALERT_SPACE) == 0;
}

/* An agent's other events and a reactor's reports are about racklens, and harm no job. */
static bool is_fault(const rl_event *event) {
    if (strcasecmp(event->space, RL_AGENT_SPACE) == 0)
        return rl_equal(event->name, "NODE_SILENT");
    return rl_severity_of(rl_slice_of(event->severity)) != RL_INFO && !event->is_response &&
           !is_composite(event) && !is_alert(event) &&
           strcasecmp(event->space, RL_REACTOR_SPACE) != 0;
}

/* The `node` of these two may be no more than where they were worked out. A composite also lists
 * jobs and users, which those who share a node with them are not to see. */
static const char *node_of(const rl_event *event) {
    if (!is_composite(event) && !is_alert(event))
        return event->node;
    const char *node = is_alert(event) ? rl_detail_named(event, "node") : NULL;
    return node ? node : "";
}

static bool is_trusted(const rl_event *event, const char *self) {
    return rl_equal(event->user, "root") || rl_equal(event->user, self);
}

/* One from next year would head every list until then, and outlast any retention. Each day of the
 * past costs the store a file, so not everyone may choose among them all. */
static int64_t time_of(const rl_event *event, const char *self) {
    int64_t age_us = event->accepted_us - event->time_us;
    return age_us < -RL_DAY_US || (age_us > 7 * RL_DAY_US && !is_trusted(event, self))
               ? event->accepted_us
               : event->time_us;
}

static const char *in_lower_case(rl_arena *arena, const char *text) {
    char *copy = rl_copy(arena, rl_slice_of(text));
    for (char *c = copy; *c; c++)
        *c = rl_lower(*c);
    return copy;
}

static const char *as_text(rl_arena *arena, rl_slice bytes) {
    for (size_t i = 0; i < bytes.length; i++)
        if (bytes.data[i] < ' ' || bytes.data[i] > '~')
            return rl_notice_harmless(arena, bytes);
    return rl_copy(arena, bytes);
}

void rl_event_intake_add(rl_intake *intake, const rl_event *event, const char *self) {
    rl_arena scratch = {0};
    char id[RL_EVENT_ID_SIZE];
    const char *const texts[EVENTS] = {
        [NODE] = as_text(&scratch, rl_slice_of(node_of(event))),
        [ID] = rl_event_id(id, event),
        [SPACE] = in_lower_case(&scratch, event->space),
        [NAME] = event->name,
        [SEVERITY] = rl_severity_name(rl_severity_of(rl_slice_of(event->severity))),
        [JOB] = as_text(&scratch, rl_slice_of(event->job)),
        [USER] = as_text(&scratch, rl_slice_of(event->user)),
        [PAYLOAD] = as_text(&scratch, rl_notice_message(event)),
        [JSON] = rl_notice_format(&scratch, event, RL_NOTICE_JSON),
    };
    rl_intake_table *table = table_in(intake);
    rl_intake_begin_row(table, TIME, time_of(event, self));
    for (size_t field = NODE; field < EVENTS; field++)
        rl_intake_set(table, field, rl_stored_text(rl_slice_of(texts[field])));
    rl_stored_value count = {RL_STORED_INTEGER, .word = rl_event_count(event)};
    rl_intake_set(table, EVENTS, count);
    if (is_fault(event))
        rl_intake_set(table, FAULTS, count);
    if (rl_is_alarm(event))
        rl_verdict_intake_add(intake, event, time_of(event, self),
                              is_trusted(event, self) ? RL_AS_RECORDED : RL_AS_CLAIMED);
    rl_arena_release(&scratch);
}
