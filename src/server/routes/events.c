/* The latest events that pass some tests. They are answers to questions, so the caller's scope lies
 * beneath them, and any dataset that counts `events` takes part. */
#include "base/digits.h"
#include "catalog/catalog.h"
#include "server/asking.h"
#include "server/routes.h"
#include "server/words.h"
#include "why/table.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_LIMIT = 100, HIGHEST_LIMIT = 1000, MOST_JOB_ROWS = 100000 };

/* What a site's own log may say of an event, and that field of the JSON. */
static const rl_named described[] = {
    {"event_id", "id"},    {"event_space", "space"}, {"event_name", "name"},
    {"event_job", "job"},  {"severity", "severity"}, {"event_payload", "payload"},
    {"publisher", "user"},
};

typedef struct found {
    const rl_why_row *row;
    const json_t *jobs; /* of its dataset's events, by identity_of */
    size_t order;
} found;

typedef struct listing {
    rl_asker asker;
    rl_strings tests; /* all the options but the start of the range */
    const char *from; /* may be NULL */
    size_t limit;

    RL_ARRAY(found) events; /* up to one more than the limit of each dataset */
    json_t *kept;           /* owns their jobs */
    bool is_answered;
    rl_error refusal;
} listing;

static bool read_limit(listing *l, rl_request *request, const char *text) {
    int64_t limit = 0;
    bool is_sound =
        rl_digits_parse(&limit, rl_slice_of(text)) && limit >= 1 && limit <= HIGHEST_LIMIT;
    l->limit = (size_t)limit;
    return is_sound ||
           rl_refuse(request, RL_BAD_REQUEST, NULL, "'limit' is from 1 to %d", HIGHEST_LIMIT);
}

static bool read_parameters(listing *l, rl_request *request) {
    rl_parameters parameters;
    if (!rl_request_parameters(&parameters, request))
        return false;
    RL_EACH (each, parameters) {
        if (rl_equal(each->name, "limit")) {
            if (!read_limit(l, request, each->value))
                return false;
        } else if (rl_equal(each->name, "from")) {
            l->from = each->value;
        } else if (rl_strings_has(RL_STRINGS("where", "to", "timezone"), each->name)) {
            RL_PUSH(&request->arena, &l->tests, rl_format(&request->arena, "--%s", each->name));
            RL_PUSH(&request->arena, &l->tests, each->value);
        } else {
            return rl_refuse(request, RL_BAD_REQUEST,
                             "the parameters are where, from, to, timezone and limit",
                             "there is no parameter '%s'", each->name);
        }
    }
    return rl_check_words(request, l->tests) &&
           (!l->from || rl_check_words(request, RL_STRINGS(l->from)));
}

/* Asking */

static bool has(const listing *l, const rl_dataset *dataset, const char *name) {
    return rl_dataset_column(dataset,
                             rl_dictionary_find(&l->asker.order->catalog->dictionary, name));
}

static rl_strings those_of(const listing *l, const rl_dataset *dataset, rl_strings names) {
    rl_strings own = {0};
    RL_EACH (name, names)
        if (has(l, dataset, *name))
            RL_PUSH(l->asker.arena, &own, *name);
    return own;
}

/* The latest `most` rows, by time and `keys`. */
static const rl_why_table *ask(listing *l, const rl_dataset *dataset, rl_strings keys,
                               const char *from, size_t most) {
    rl_arena *arena = l->asker.arena;
    keys = rl_strings_concat(arena, RL_STRINGS("time"), keys);
    rl_strings options =
        rl_strings_concat(arena, l->tests,
                          RL_STRINGS("--by", rl_join(arena, keys, ","), "--unmatched", "--sort",
                                     rl_format(arena, "-%s", rl_join(arena, keys, ",-")), "--limit",
                                     rl_format(arena, "%zu", most)));
    if (from)
        options = rl_strings_concat(arena, options, RL_STRINGS("--from", from));
    return rl_ask_table(&l->asker, RL_STRINGS(rl_format(arena, "count=%s.events", dataset->name)),
                        options);
}

static const char *text_at(const rl_why_row *row, const char *column) {
    const char *text = rl_text_at(row, column);
    return text ? text : "";
}

static const char *time_at(rl_arena *arena, const rl_why_row *row) {
    return rl_time_format(RL_NEW_ARRAY(arena, char, RL_TIME_TEXT_SIZE),
                          (int64_t)rl_number_at(row, "time"), NULL);
}

static const char *identity_of(rl_arena *arena, const rl_why_row *row) {
    return rl_format(arena, "%s %s %s %s", time_at(arena, row), text_at(row, "event_id"),
                     text_at(row, "node"), text_at(row, "event_job"));
}

static json_t *jobs_of(listing *l, const rl_dataset *dataset, rl_strings identity,
                       const char *from) {
    rl_arena *arena = l->asker.arena;
    json_t *jobs = json_object();
    rl_strings keys = rl_strings_concat(arena, identity, RL_STRINGS("job"));
    const rl_why_table *table = ask(l, dataset, keys, from, MOST_JOB_ROWS);
    RL_EACH (row, table->rows) {
        const char *event = identity_of(arena, *row);
        if (!json_object_get(jobs, event))
            json_object_set_new_nocheck(jobs, event, json_array());
        if (rl_text_at(*row, "job"))
            json_array_insert_new(json_object_get(jobs, event), 0,
                                  json_string(rl_text_at(*row, "job")));
    }
    return jobs;
}

/* The times come first, alone, so that of a storm only the last events' text is read. */
static void look_in(listing *l, const rl_dataset *dataset) {
    rl_arena *arena = l->asker.arena;
    const rl_why_table *times = ask(l, dataset, (rl_strings){0}, l->from, l->limit + 1);
    l->is_answered |= times->values.count > 0;
    if (!times->values.count)
        l->refusal = times->refusal;
    if (!times->rows.count)
        return;
    const char *from = time_at(arena, times->rows.items[times->rows.count - 1]);

    rl_strings identity = those_of(l, dataset, RL_STRINGS("event_id", "node", "event_job"));
    rl_strings keys = rl_strings_concat(arena, identity, (rl_strings){0});
    for (size_t i = 0; i < RL_COUNT_OF(described); i++)
        if (has(l, dataset, described[i].name) && !has(l, dataset, "event_json"))
            rl_strings_add(arena, &keys, described[i].name);
    keys = rl_strings_concat(arena, keys, those_of(l, dataset, RL_STRINGS("event_json")));
    const rl_why_table *events = ask(l, dataset, keys, from, l->limit + 1);
    json_t *jobs = jobs_of(l, dataset, identity, from);
    json_array_append_new(l->kept, jobs);
    RL_EACH (row, events->rows)
        RL_PUSH(arena, &l->events, {*row, jobs, l->events.count});
}

/* Answering */

/* The time and node are those that questions go by. */
static json_t *event_json(rl_arena *arena, const found *event) {
    const rl_why_row *row = event->row;
    json_t *json = json_loads(text_at(row, "event_json"), 0, NULL);
    if (!json_is_object(json)) {
        json_decref(json);
        json =
            json_pack("{sI s{}}", "count", (json_int_t)ceil(rl_number_at(row, "count")), "details");
        for (size_t i = 0; i < RL_COUNT_OF(described); i++)
            json_object_set_new(json, described[i].value,
                                json_string(text_at(row, described[i].name)));
    }
    json_t *jobs = json_object_get(event->jobs, identity_of(arena, row));
    json_object_update_new(json, json_pack("{ss ss so}", "time", time_at(arena, row), "node",
                                           text_at(row, "node"), "jobs",
                                           jobs ? json_incref(jobs) : json_array()));
    return json;
}

static int latest_first(const void *left, const void *right) {
    const found *a = left, *b = right;
    double later = rl_number_at(b->row, "time") - rl_number_at(a->row, "time");
    return later != 0 ? (later > 0) - (later < 0) : (a->order > b->order) - (a->order < b->order);
}

static json_t *listing_json(listing *l) {
    json_t *events = json_array();
    if (l->events.count)
        qsort(l->events.items, l->events.count, sizeof *l->events.items, latest_first);
    for (size_t i = 0; i < l->events.count && i < l->limit; i++)
        json_array_append_new(events, event_json(l->asker.arena, &l->events.items[i]));
    return json_pack("{si so sb}", "version", 1, "events", events, "more",
                     l->events.count > l->limit);
}

void rl_handle_events(rl_request *request) {
    rl_principal principal = rl_asking_principal(request);
    rl_why_order order = {.principal = &principal, .engine = rl_asking_options(request)};
    listing l = {{&request->arena, .order = &order}, .limit = USUAL_LIMIT};
    rl_edition *catalog = read_parameters(&l, request) ? rl_asking_catalog(request) : NULL;
    if (!catalog)
        return;
    order.catalog = catalog->content;
    l.kept = json_array();
    rl_error_set(&l.refusal, RL_ERR_NO_ANSWER, NULL, "no dataset has events");
    rl_error_hint(&l.refusal, "'racklens serve --events SOCKET' records them");
    RL_EACH (dataset, order.catalog->datasets)
        if ((*dataset)->timing == RL_EVENTS && has(&l, *dataset, "events"))
            look_in(&l, *dataset);
    rl_edition_give_back(catalog);

    const rl_error *err = l.is_answered || l.asker.failure.status ? &l.asker.failure : &l.refusal;
    if (rl_asking_check_planning(request, err->status, err))
        rl_reply_json(request, RL_DONE, listing_json(&l));
    json_decref(l.kept);
    rl_asking_count(request);
}
