/* Setting a search up, and deciding all the values of a question together. */
#include "plan/search/internal.h"

#include "plan/step.h"

#include <assert.h>

static bool plan_rule_input(rl_search *search, const rl_dataset *rule,
                            const rl_principal *principal) {
    rl_arena *arena = search->arena;
    rl_rule_input *input = &search->inputs[rule->index];
    rl_question *question = RL_NEW(arena, rl_question);
    rl_design *design = RL_NEW(arena, rl_design);
    rl_error why_not;
    if (rl_question_parse(question, arena, search->catalog, rule->takes, principal, &why_not) !=
            RL_OK ||
        rl_search_design(design, search, question, &why_not) != RL_OK) {
        input->why_not = RL_NEW(arena, rl_error);
        *input->why_not = why_not;
        return false;
    }
    input->design = design;
    RL_EACH (decision, design->decisions)
        RL_EACH (choice, decision->choices)
            input->datasets = rl_datasets_with(arena, input->datasets, choice->cost.datasets);
    return true;
}

/* Samples that put an owner at a place but in no job, as those of processes do, would link that
 * owner to every job there. */
static bool places_owners_without_jobs(const rl_dataset *dataset) {
    bool has_owner = false;
    bool has_place = false;
    RL_EACH (column, dataset->columns) {
        if (column->dimension->shares_by)
            return false;
        has_owner |= rl_strings_has(RL_STRINGS("user", "account"), column->dimension->name);
        has_place |= column->dimension->kind == RL_KIND_PLACE;
    }
    return has_owner && has_place && dataset->timing != RL_SPANS && dataset->timing != RL_TIMELESS;
}

/* A SQL rule is a dataset once its input can be had from those before it. Going round until no more
 * can be added chains rules in any order, and never lets one feed itself. */
static rl_search *with_sql_rules(const rl_search *model, const rl_principal *principal) {
    rl_datasets datasets = {0};
    RL_EACH (dataset, model->catalog->datasets)
        if (!(*dataset)->sql && !(rl_is_scoped(principal) && places_owners_without_jobs(*dataset)))
            RL_PUSH(model->arena, &datasets, *dataset);
    for (;;) {
        rl_search *search = rl_search_over(model, datasets, false);
        rl_datasets added = {0};
        RL_EACH (dataset, model->catalog->datasets)
            if ((*dataset)->sql && !model->inputs[(*dataset)->index].design &&
                plan_rule_input(search, *dataset, principal))
                RL_PUSH(model->arena, &added, *dataset);
        if (!added.count)
            return search;
        datasets = rl_datasets_with(model->arena, datasets, added);
    }
}

static bool is_usable(const rl_search *search, const rl_dataset *dataset, rl_datasets using) {
    if (rl_datasets_has(using, dataset) || !dataset->sql)
        return rl_datasets_has(using, dataset);
    RL_EACH (input, search->inputs[dataset->index].datasets)
        if (!is_usable(search, *input, using))
            return false;
    return true;
}

rl_search *rl_search_create(rl_arena *arena, const rl_catalog *catalog,
                            const rl_principal *principal, rl_datasets using) {
    const rl_search model = {.arena = arena,
                             .catalog = catalog,
                             .inputs = RL_NEW_ARRAY(arena, rl_rule_input, catalog->datasets.count)};
    rl_search *search = with_sql_rules(&model, principal);
    if (!using.count)
        return search;
    rl_datasets usable = {0};
    RL_EACH (dataset, search->datasets)
        if (is_usable(search, *dataset, using))
            RL_PUSH(arena, &usable, *dataset);
    search->is_restricted = true;
    return rl_search_over(search, usable, false);
}

const rl_design *rl_search_rule_input(const rl_search *search, const rl_dataset *rule,
                                      rl_error *err) {
    const rl_rule_input *input = &search->inputs[rule->index];
    if (input->design)
        return input->design;
    /* One rule may ask about another that has not had its turn. */
    static const rl_error untried = {.message = "its input rests on the rule that needs it"};
    const rl_error *cause = input->why_not ? input->why_not : &untried;
    rl_error_set(err, RL_ERR_NO_ANSWER, &rule->where, "SQL rule %s cannot get what it takes: %s",
                 rule->name, cause->message);
    rl_error_hint(err, "%s", cause->hint);
    return NULL;
}

typedef struct objection {
    const char *reason, *hint;
} objection;

/* What is wrong with a summary can depend on how its value was come by. */
static objection object_to(const rl_value *value, const rl_choice *choice, bool at_sample_times) {
    rl_timing own = choice->shape->timing;
    rl_timing joined = choice->route.shape->timing;
    if (rl_equal(value->summary, "coverage")) {
        if (own != RL_SAMPLES && own != RL_STEPS)
            return (objection){"is not sampled over time", ""};
        return (objection){at_sample_times ? "needs stretches of time" : NULL,
                           "add --every, as in --every 1h"};
    }
    if (own == RL_STEPS &&
        (value->of_totals || !rl_strings_has(RL_STRINGS("sum", "count"), value->summary)))
        return (objection){"accrues over time, so only its sum means anything",
                           "summarise its rate, or take sums with --every"};
    if (value->of_totals && (own != RL_SAMPLES || rl_quantity_is_amount(value->quantity)))
        return (objection){"is not a sampled gauge, so it has no totals at ticks",
                           "take sums with --by time --every"};
    if (value->type == RL_ANSWER_TIME && joined == RL_TIMELESS)
        return (objection){"does not exist", "that dataset has no time column"};
    if (rl_equal(value->summary, "last") && joined == RL_TIMELESS)
        return (objection){"has no time, so nothing is last", ""};
    if (choice->cost.timeless && rl_quantity_is_amount(value->quantity) &&
        rl_equal(value->summary, "sum"))
        return (objection){"has no time, so it cannot be divided among times",
                           "drop time from --by"};
    if (at_sample_times && joined == RL_SPANS && rl_quantity_is_amount(value->quantity))
        return (objection){"is spread over spans, so it needs --every",
                           "add --every, as in --every 1h"};
    return (objection){0};
}

static rl_status check_sense(const rl_search *search, const rl_decision *decision,
                             bool at_sample_times, rl_error *err) {
    const rl_choice *choice = &decision->choices.items[0];
    objection found = object_to(decision->value, choice, at_sample_times);
    if (!found.reason)
        return RL_OK;
    rl_error_set(err, RL_ERR_NO_ANSWER, NULL, "cannot give %s: %s from %s %s",
                 decision->value->unit_less, rl_quantity_name(search->arena, choice->way->quantity),
                 rl_way_words(search->arena, choice->way), found.reason);
    rl_error_hint(err, "%s", found.hint);
    return RL_ERR_NO_ANSWER;
}

static bool has_sampled_choice(const rl_decision *decision) {
    RL_EACH (choice, decision->choices)
        if (rl_shape_is_sampled(choice->shape))
            return true;
    return false;
}

/* With time but no --every, the first sampled measure leads. Amounts and events keep their own
 * times, and all else that has time follows. With no sampled measure, members keep theirs. */
static rl_status arrange_times(rl_design *design, rl_arena *arena, rl_error *err) {
    RL_EACH (decision, design->decisions)
        if (!design->leader && rl_is_measure(decision->value->quantity.dimension) &&
            has_sampled_choice(decision))
            design->leader = decision;
    bool members_lead = !design->leader;
    RL_EACH (decision, design->decisions) {
        if (!members_lead || !has_sampled_choice(decision))
            continue;
        design->leader = design->leader ? design->leader : decision;
        rl_decision all = *decision;
        decision->choices.count = 0;
        RL_EACH (choice, all.choices)
            if (rl_shape_is_sampled(choice->shape))
                RL_PUSH(arena, &decision->choices, *choice);
    }
    RL_EACH (decision, design->decisions) {
        const rl_choice *choice = &decision->choices.items[0];
        bool keeps_own = has_sampled_choice(decision) &&
                         (members_lead || rl_quantity_is_amount(decision->value->quantity) ||
                          choice->shape->timing == RL_EVENTS);
        decision->follows = decision != design->leader && !keeps_own && !choice->cost.timeless;
        if (decision->follows && !design->leader) {
            rl_error_set(err, RL_ERR_NO_ANSWER, NULL,
                         "%s has spans and no sample times, so it needs --every",
                         decision->value->unit_less);
            rl_error_hint(err, "add --every, as in --every 1h");
            return RL_ERR_NO_ANSWER;
        }
    }
    return RL_OK;
}

static rl_status check_has_time(const rl_design *design, rl_error *err) {
    RL_EACH (decision, design->decisions)
        if (!decision->choices.items[0].cost.timeless)
            return RL_OK;
    assert(design->decisions.count);
    const rl_decision *first = design->decisions.items;
    rl_error_set(err, RL_ERR_NO_ANSWER, NULL, "%s in %s has no time", first->value->unit_less,
                 first->choices.items[0].way->origin->name);
    rl_error_hint(err, "drop time from --by, or also ask for a value that has times");
    return RL_ERR_NO_ANSWER;
}

rl_status rl_search_design(rl_design *out, rl_search *search, const rl_question *question,
                           rl_error *err) {
    *out = (rl_design){.question = question};
    bool at_sample_times = question->by_time && !question->every;
    bool has_leader = false;
    RL_EACH (column, question->columns) {
        if (!(*column)->summary && *column != question->listed)
            continue;
        rl_decision decision = {.value = *column};
        rl_status status = rl_decide(&decision, search, question, has_leader, err);
        if (status == RL_OK)
            status = check_sense(search, &decision, at_sample_times, err);
        if (status != RL_OK)
            return status;
        has_leader =
            has_leader || (at_sample_times && rl_is_measure((*column)->quantity.dimension) &&
                           has_sampled_choice(&decision));
        RL_PUSH(search->arena, &out->decisions, decision);
    }
    rl_status status = check_has_time(out, err);
    return status == RL_OK && at_sample_times ? arrange_times(out, search->arena, err) : status;
}
