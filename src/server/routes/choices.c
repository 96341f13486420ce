/* What a question can still take. Each candidate is planned as the caller's own would be, so that
 * nothing is offered that would then be refused. No row is read. */
#include "plan/json.h"
#include "plan/question/question.h"
#include "plan/step.h"
#include "plan/survey.h"
#include "server/asking.h"
#include "server/routes.h"
#include "server/words.h"

/* Planning does not depend on their length. */
static const char ANY_BUCKETS[] = "--every=1h";

static const char *const summaries_of_all[] = {"mean", "min",   "max",  "sum",     "p50",
                                               "p95",  "count", "last", "coverage"};
static const char *const summaries_of_totals[] = {"min", "max", "p95"};

typedef struct trial {
    rl_request *request;
    rl_arena *arena;
    const rl_catalog *catalog;
    rl_principal principal;
    rl_strings words;
    bool is_cancelled;
} trial;

static bool can_take(trial *t, rl_strings more) {
    t->is_cancelled = t->is_cancelled || !rl_asking_is_wanted(t->request);
    if (t->is_cancelled)
        return false;
    rl_arena scratch = {0};
    rl_strings words = rl_strings_concat(&scratch, t->words, more);
    rl_plan *plan = NULL;
    rl_status status = rl_plan_create(&plan, t->catalog, words, &t->principal, NULL);
    rl_plan_destroy(plan);
    rl_arena_release(&scratch);
    return status == RL_OK;
}

static bool is_key(const rl_offer *offer) {
    return rl_equal(offer->kind, "place") || rl_equal(offer->kind, "label");
}

static void offer_value(json_t *values, trial *t, const char *name, const char *kind,
                        const char *units) {
    if (can_take(t, RL_STRINGS(name)))
        json_array_append_new(values,
                              json_pack("{ss ss ss?}", "name", name, "kind", kind, "units", units));
}

static json_t *values_json(trial *t, rl_offers offers) {
    json_t *values = json_array();
    RL_EACH (offer, offers) {
        if (is_key(offer)) {
            offer_value(values, t, rl_format(t->arena, "count(%s)", offer->name), "count", NULL);
            continue;
        }
        offer_value(values, t, offer->name, offer->kind, offer->units);
        if (rl_equal(offer->kind, "amount"))
            offer_value(values, t, rl_format(t->arena, "rate(%s)", offer->name), "gauge",
                        rl_format(t->arena, "%s/s", offer->units ? offer->units : "1"));
    }
    return values;
}

/* A question that has no value yet needs one of `values` to go with it. */
static bool can_take_option(trial *t, const json_t *values, rl_strings option) {
    RL_EACH_JSON (value, values)
        if (can_take(t,
                     rl_strings_concat(t->arena, option, RL_STRINGS(rl_json_text(value, "name")))))
            return true;
    return !values && can_take(t, option);
}

static void add_dimensions(json_t *out, trial *t, rl_offers offers, const json_t *values) {
    rl_strings by = {0};
    rl_strings where = {0};
    if (can_take_option(t, values, RL_STRINGS("--by=time", ANY_BUCKETS)))
        RL_PUSH(t->arena, &by, "time");
    RL_EACH (offer, offers) {
        if (!is_key(offer))
            continue;
        if (can_take_option(t, values, RL_STRINGS("--by", offer->name)))
            RL_PUSH(t->arena, &by, offer->name);
        if (can_take_option(t, values,
                            RL_STRINGS("--where", rl_format(t->arena, "%s~*", offer->name))))
            RL_PUSH(t->arena, &where, offer->name);
    }
    json_object_set_new(out, "by", rl_json_list(by));
    json_object_set_new(out, "where", rl_json_list(where));
}

/* Under an alias, since the question may have it already. */
static void offer_summary(rl_strings *out, trial *t, const char *value) {
    if (can_take(t, RL_STRINGS(rl_format(t->arena, "_choice=%s", value))))
        RL_PUSH(t->arena, out, value);
}

static rl_strings summaries_of(trial *t, rl_quantity quantity) {
    const char *name = quantity.dimension->name;
    if (quantity.dataset)
        name = rl_format(t->arena, "%s.%s", quantity.dataset->name, name);
    if (quantity.is_rate)
        name = rl_format(t->arena, "rate(%s)", name);
    rl_strings out = {0};
    for (size_t i = 0; i < RL_COUNT_OF(summaries_of_all); i++)
        offer_summary(&out, t, rl_format(t->arena, "%s(%s)", summaries_of_all[i], name));
    for (size_t i = 0; i < RL_COUNT_OF(summaries_of_totals); i++)
        offer_summary(&out, t, rl_format(t->arena, "%s(sum(%s))", summaries_of_totals[i], name));
    return out;
}

static void give_choices(trial *t) {
    /* Any value lets a question that has none be parsed. */
    rl_question question;
    rl_error err;
    rl_strings padded = rl_strings_concat(t->arena, RL_STRINGS("_choice=count(time)"), t->words);
    rl_status status = rl_question_parse(&question, t->arena, t->catalog, padded, NULL, &err);
    if (!rl_asking_check_planning(t->request, status, &err))
        return;
    if (question.by_time && !question.every)
        RL_PUSH(t->arena, &t->words, ANY_BUCKETS);

    json_t *summaries = json_object();
    RL_EACH (column, question.columns)
        if ((*column)->summary && !rl_equal((*column)->alias, "_choice"))
            json_object_set_new(summaries, (*column)->unit_less,
                                rl_json_list(summaries_of(t, (*column)->quantity)));
    rl_offers offers = rl_offers_of(t->arena, t->catalog);
    json_t *values = values_json(t, offers);
    json_t *choices =
        json_pack("{si so so}", "version", 1, "values", values, "summaries", summaries);
    add_dimensions(choices, t, offers, json_object_size(summaries) ? NULL : values);
    rl_reply_json(t->request, RL_DONE, choices);
    if (t->is_cancelled)
        rl_asking_check(t->request, RL_ERR_CANCELLED, NULL);
}

void rl_handle_choices(rl_request *request) {
    rl_asked asked;
    rl_edition *catalog = rl_asked_read(&asked, request, (const char *[]){"json", NULL})
                              ? rl_asking_catalog(request)
                              : NULL;
    if (!catalog)
        return;
    give_choices(&(trial){request, &request->arena, catalog->content, rl_asking_principal(request),
                          asked.words, false});
    rl_edition_give_back(catalog);
}
