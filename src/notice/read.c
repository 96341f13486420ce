#include "base/digits.h"
#include "base/json_object.h"
#include "base/time.h"
#include "base/utf8.h"
#include "notice/notice.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

typedef struct member {
    const char *key;
    rl_slice cell;
} member;

typedef struct object {
    rl_arena *arena;
    RL_ARRAY(member) members;
    rl_strings asked; /* the keys that have been looked for */
} object;

static bool keep(void *context, rl_slice key, rl_slice cell) {
    object *o = context;
    RL_PUSH(o->arena, &o->members,
            (member){rl_copy(o->arena, key), {rl_copy(o->arena, cell), cell.length}});
    return true;
}

static rl_status parse(object *out, rl_arena *arena, rl_slice json, rl_error *err) {
    *out = (object){.arena = arena};
    return rl_json_object_visit(json, rl_arena_reserve(arena, json.length + 1), keep, out, err);
}

/* Followed by a NUL, and empty if it is absent or null. */
static rl_slice get(object *o, const char *key) {
    rl_strings_add(o->arena, &o->asked, key);
    RL_EACH (m, o->members)
        if (rl_equal(m->key, key))
            return m->cell;
    return rl_slice_of("");
}

static bool refuse(object *o, const char *key, const char *wanted, rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    rl_error_set(err, RL_ERR_INPUT, NULL, "an event's '%s' must be %s, not '%s'", key, wanted,
                 rl_excerpt(shown, get(o, key)));
    return false;
}

static bool get_flag(bool *out, object *o, const char *key, rl_error *err) {
    rl_slice cell = get(o, key);
    *out = rl_slice_is(cell, "true");
    return *out || !cell.length || rl_slice_is(cell, "false") ||
           refuse(o, key, "true or false", err);
}

static bool get_whole(int64_t *out, object *o, const char *key, rl_error *err) {
    rl_slice cell = get(o, key);
    return !cell.length || rl_digits_parse(out, cell) || refuse(o, key, "a whole number", err);
}

static bool read_numbers(rl_event *event, object *o, rl_error *err) {
    int64_t pid = 0, count = 1;
    bool is_summary = false;
    if (!get_whole(&pid, o, "pid", err) || !get_whole(&count, o, "count", err) ||
        !get_flag(&is_summary, o, "summary", err) ||
        !get_flag(&event->is_response, o, "response", err))
        return false;
    event->pid = (uint32_t)pid;
    event->repeats = is_summary ? (uint64_t)count : 0;
    rl_slice time = get(o, "time");
    return !time.length || rl_time_parse(&event->time_us, time, NULL, RL_EPOCH_BY_SIZE) ||
           refuse(o, "time", "ISO 8601 or an epoch number", err);
}

bool rl_notice_read_id(rl_event *event, const char *id) {
    char *end = NULL, again[RL_EVENT_ID_SIZE];
    event->origin = strtoull(id, &end, 16);
    event->sequence = *end ? strtoull(end + 1, NULL, 10) : 0;
    return rl_equal(id, rl_event_id(again, event));
}

static bool read_id(rl_event *event, object *o, rl_error *err) {
    rl_slice id = get(o, "id");
    return !id.length || rl_notice_read_id(event, id.data) ||
           refuse(o, "id", "one that an agent gave", err);
}

static bool read_payload(rl_event *event, object *o, rl_error *err) {
    event->payload = get(o, "payload");
    rl_slice encoded = get(o, "payload_base64");
    if (!encoded.length)
        return true;
    unsigned char *bytes = rl_arena_alloc(o->arena, encoded.length + 1, 1);
    event->payload.data = (const char *)bytes;
    return sodium_base642bin(bytes, encoded.length, encoded.data, encoded.length, NULL,
                             &event->payload.length, NULL, sodium_base64_VARIANT_ORIGINAL) == 0 ||
           refuse(o, "payload_base64", "Base64", err);
}

static bool read_details(rl_event *event, object *o, rl_error *err) {
    rl_slice json = get(o, "details");
    object details = {0};
    if (json.length && parse(&details, o->arena, json, NULL) != RL_OK)
        return refuse(o, "details", "an object", err);
    rl_text text = {.arena = o->arena};
    RL_EACH (m, details.members)
        rl_detail_add(&text, m->key, m->cell.data);
    event->details = (rl_slice){rl_text_get(&text), text.length};
    return true;
}

static rl_status check_keys(const object *o, rl_error *err) {
    RL_EACH (m, o->members) {
        if (rl_strings_has(o->asked, m->key))
            continue;
        char shown[RL_EXCERPT_SIZE];
        rl_error_set(err, RL_ERR_INPUT, NULL, "an event has no '%s'",
                     rl_excerpt(shown, rl_slice_of(m->key)));
        if (!rl_hint_nearest(err, shown, o->asked))
            rl_error_hint(err, "put facts of your own in \"details\"");
        return RL_ERR_INPUT;
    }
    return RL_OK;
}

rl_status rl_notice_read(rl_event *out, rl_arena *arena, rl_slice json, rl_error *err) {
    object o;
    rl_status status = parse(&o, arena, json, err);
    if (status == RL_OK && get(&o, "specversion").length)
        status = parse(&o, arena, get(&o, "data"), err);
    if (status != RL_OK)
        return status;

    rl_slice severity = get(&o, "severity");
    *out = (rl_event){.severity = severity.length ? severity.data : "info", .started = ""};
    out->space = get(&o, "space").data;
    out->name = get(&o, "name").data;
    out->node = get(&o, "node").data;
    out->job = get(&o, "job").data;
    out->user = get(&o, "user").data;
    out->client = get(&o, "client").data;
    out->address = get(&o, "address").data;
    out->reporter = get(&o, "reporter").data;
    if (!read_id(out, &o, err) || !read_numbers(out, &o, err) || !read_payload(out, &o, err) ||
        !read_details(out, &o, err) || check_keys(&o, err) != RL_OK)
        return RL_ERR_INPUT;
    if (!out->space[0] || !out->name[0])
        return rl_fail(err, RL_ERR_INPUT, NULL, "an event needs a 'space' and a 'name'");
    return rl_event_check(out, err);
}
