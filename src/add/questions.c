/* Questions to start with. Each kind lists what it would rather ask, and takes the first of that
 * which the catalog offers and the planner accepts. */
#include "add/adder.h"

#include "plan/plan.h"
#include "plan/survey.h"

enum { QUESTION_COUNT = 3, MOST_PLANS = 60 };

typedef struct question_kind {
    const char *values; /* then any other measure */
    const char *keys;
    size_t key_count;
} question_kind;

static const question_kind kinds[] = {
    {"power cpu_power gpu_power memory_used temperature core_time",
     "application rack switch partition node user job", 2},
    {"energy core_time node_time bytes_written bytes_read",
     "user account application job node rack", 1},
    {"cpu_temperature inlet_temperature temperature power cores memory_used", "time", 1},
    /* For a catalog that cannot answer those. */
    {"", "node rack switch job user sensor device cpu socket filesystem", 1},
    {"", "time", 1},
    {"", "", 0},
    {"", "", 0},
    {"", "", 0},
};

typedef struct asker {
    rl_arena *arena;
    const rl_catalog *catalog, *old;
    rl_stopper stopper;
    rl_offers offers;
    rl_strings asked; /* values */
    rl_questions questions;
    int plans;
} asker;

static bool is_new(const asker *a, const rl_dataset *dataset) {
    return !rl_catalog_dataset(a->old, dataset->name);
}

/* Whether a new dataset has a column for it. */
static bool is_news(const asker *a, const char *dimension) {
    RL_EACH (dataset, a->catalog->datasets)
        RL_EACH (column, (*dataset)->columns)
            if (is_new(a, *dataset) && rl_equal(column->dimension->name, dimension))
                return true;
    return false;
}

static bool is_planned(asker *a, rl_strings words) {
    if (a->plans++ >= MOST_PLANS || rl_should_stop(a->stopper))
        return false;
    RL_EACH (question, a->questions)
        if (rl_equal(rl_join(a->arena, *question, " "), rl_join(a->arena, words, " ")))
            return false;
    rl_plan *plan = NULL;
    rl_status status = rl_plan_create(&plan, a->catalog, words, NULL, &(rl_error){0});
    rl_plan_destroy(plan);
    if (status == RL_OK)
        RL_PUSH(a->arena, &a->questions, words);
    return status == RL_OK;
}

static bool try_value(asker *a, const char *value, const rl_offer *offer, rl_strings keys) {
    rl_arena *arena = a->arena;
    const rl_dimension *dimension = rl_dictionary_find(&a->catalog->dictionary, offer->name);
    bool is_ranked =
        dimension->kind == RL_KIND_AMOUNT && keys.count && !rl_strings_has(keys, "time");
    const char *units = rl_equal(offer->units, "J")   ? ":kWh"
                        : dimension->length_of        ? ":h"
                        : rl_equal(offer->units, "B") ? ":GiB"
                                                      : "";
    rl_strings words = {0};
    RL_PUSH(arena, &words,
            rl_format(arena, rl_is_key(dimension) ? "count(%s)%s" : "%s%s", value, units));
    const char *options = rl_format(
        arena, "%s%s%s", keys.count ? rl_format(arena, " --by %s", rl_join(arena, keys, ",")) : "",
        rl_strings_has(keys, "time") ? " --every 1h" : "",
        is_ranked ? rl_format(arena, " --sort -%s --limit 10", offer->name) : "");
    for (rl_slice rest = rl_slice_of(options); rest.data;) {
        rl_slice word = rl_slice_cut(&rest, ' ');
        if (word.length)
            RL_PUSH(arena, &words, rl_copy(arena, word));
    }
    return is_planned(a, words);
}

/* Where datasets tie, the question names one, and a new one if it can. */
static bool try_offer(asker *a, const rl_offer *offer, rl_strings keys) {
    if (try_value(a, offer->name, offer, keys))
        return true;
    const rl_dataset *chosen = NULL;
    RL_EACH (source, offer->sources) {
        const rl_dataset *dataset = rl_catalog_dataset(a->catalog, *source);
        chosen =
            dataset && (!chosen || (is_new(a, dataset) && !is_new(a, chosen))) ? dataset : chosen;
    }
    return chosen &&
           try_value(a, rl_format(a->arena, "%s.%s", chosen->name, offer->name), offer, keys);
}

/* Many sites leave LDMS's job at 0 throughout, and then a question by job has no rows. */
static bool may_be_empty(const asker *a, const rl_dimension *key) {
    RL_EACH (dataset, a->catalog->datasets) {
        const rl_column *column = rl_dataset_column(*dataset, key);
        if (column && !column->is_stand_in)
            return false;
    }
    return rl_equal(key->name, "job");
}

/* A place with another that is around it says no more than the place alone. */
static rl_strings keys_for(const asker *a, const question_kind *kind, const rl_offer *offer) {
    rl_strings keys = {0};
    bool has_kind[RL_KIND_COUNT] = {0};
    for (rl_slice rest = rl_slice_of(kind->keys); rest.data && keys.count < kind->key_count;) {
        const char *name = rl_copy(a->arena, rl_slice_cut(&rest, ' '));
        const rl_dimension *key = rl_dictionary_find(&a->catalog->dictionary, name);
        if (key && rl_strings_has(offer->reaches, name) && !has_kind[key->kind] &&
            !may_be_empty(a, key)) {
            has_kind[key->kind] = true;
            RL_PUSH(a->arena, &keys, name);
        }
    }
    return keys;
}

static bool ask(asker *a, const question_kind *kind, const rl_offer *offer, bool must_be_news) {
    rl_strings keys = keys_for(a, kind, offer);
    bool has_news = is_news(a, offer->name);
    RL_EACH (key, keys)
        has_news |= is_news(a, *key) && !rl_list_has_word("time node", *key);
    if ((must_be_news && !has_news) || (kind->key_count && !keys.count) ||
        (kind->values[0] && rl_strings_has(a->asked, offer->name) && !rl_strings_has(keys, "time")))
        return false;
    for (; keys.count > 1; keys.count--)
        if (try_offer(a, offer, keys))
            break;
    bool is_asked = keys.count > 1 || try_offer(a, offer, keys);
    if (is_asked)
        RL_PUSH(a->arena, &a->asked, offer->name);
    return is_asked;
}

static bool ask_kind(asker *a, const question_kind *kind, bool must_be_news) {
    a->plans = 0;
    for (rl_slice rest = rl_slice_of(kind->values); rest.data;) {
        rl_slice name = rl_slice_cut(&rest, ' ');
        RL_EACH (offer, a->offers)
            if (rl_slice_is(name, offer->name) && ask(a, kind, offer, must_be_news))
                return true;
    }
    RL_EACH (offer, a->offers) {
        bool is_key = rl_is_key(rl_dictionary_find(&a->catalog->dictionary, offer->name));
        if (!rl_list_has_word(kind->values, offer->name) && (!is_key || !kind->values[0]) &&
            ask(a, kind, offer, must_be_news))
            return true;
    }
    return false;
}

rl_questions rl_suggest_questions(rl_arena *arena, const rl_catalog *catalog, const rl_catalog *old,
                                  rl_stopper stopper) {
    asker a = {arena, catalog, old, stopper, .offers = rl_offers_of(arena, catalog)};
    for (size_t i = 0; i < RL_COUNT_OF(kinds) && a.questions.count < QUESTION_COUNT; i++)
        if (!ask_kind(&a, &kinds[i], true))
            ask_kind(&a, &kinds[i], false);
    return a.questions;
}
