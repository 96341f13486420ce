/* Asking a store for only the members that a read can give to the answer: those that all its takers
 * test for, and those of the spans that it keeps near. Reads that agree in this share an opening of
 * their dataset; any other dataset is opened once for all its reads. */
#include "engine/session.h"
#include "plan/read.h"

static bool is_name(const rl_step *read, const char *column) {
    return column && rl_equal(rl_read_cell(read, column).reading, "name");
}

bool rl_names_members(const json_t *test) {
    RL_EACH_JSON (value, json_object_get(test, "values"))
        if (!json_is_string(value))
            return false;
    return rl_equal(rl_json_text(test, "is"), "=");
}

static bool has_test(const rl_step *step, const json_t *wanted) {
    RL_EACH_JSON (test, rl_step_is(step, "filter") ? json_object_get(step->json, "tests") : NULL)
        if (json_equal(test, wanted))
            return true;
    return false;
}

typedef RL_ARRAY(const json_t *) tests;

/* None for numbered rows, which must have the same numbers in every read. */
static tests tests_of_all_takers(rl_plan_stage *stage, const rl_step *read) {
    tests common = {0};
    if (rl_step_flag(read, "numbered"))
        return common;
    RL_EACH_TAKER (first, stage->plan, read) {
        RL_EACH_JSON (test, json_object_get(first->json, "tests")) {
            bool is_common = rl_names_members(test) && is_name(read, rl_json_text(test, "column"));
            RL_EACH_TAKER (other, stage->plan, read)
                is_common &= has_test(other, test);
            if (is_common)
                RL_PUSH(stage->arena, &common, test);
        }
        break;
    }
    return common;
}

static const char *near_members(const rl_session *session, const rl_step *read) {
    const char *column = rl_step_text(read, "near_members");
    return is_name(read, column) && !session->rehearses ? column : NULL;
}

const char *rl_opening_of(rl_session *session, const rl_step *read) {
    rl_plan_stage *stage = &session->stage;
    const rl_plan_dataset *dataset = rl_plan_find_dataset(stage->plan, read->subject);
    if (!rl_is_store(rl_json_text(dataset->json, "format")))
        return NULL;
    rl_text name = {.arena = stage->arena};
    tests common = tests_of_all_takers(stage, read);
    RL_EACH (test, common)
        rl_text_add(&name, "%s %s;", rl_read_cell(read, rl_json_text(*test, "column")).column,
                    rl_json_dump(stage->arena, json_object_get(*test, "values"), 0));
    if (near_members(session, read))
        rl_text_add(&name, "%s %s;", near_members(session, read), rl_read_spans(read)->id);
    return rl_text_get(&name);
}

bool rl_is_chosen_by(rl_session *session, const rl_step *read, const json_t *test) {
    tests common = tests_of_all_takers(&session->stage, read);
    RL_EACH (each, common)
        if (json_equal(*each, test))
            return true;
    return false;
}

void rl_choose_members(rl_row_choice *choice, rl_session *session, const rl_step *read) {
    rl_plan_stage *stage = &session->stage;
    tests common = tests_of_all_takers(stage, read);
    RL_EACH (test, common)
        RL_PUSH(stage->arena, &choice->members,
                {rl_read_cell(read, rl_json_text(*test, "column")).column,
                 rl_json_texts(stage->arena, *test, "values")});
    const char *column = near_members(session, read);
    if (!column || session->status != RL_OK)
        return;
    rl_member_choice near = {.field = rl_read_cell(read, column).column};
    const rl_holding *known =
        stage->kernels ? &stage->kernels->steps[rl_read_spans(read)->index] : NULL;
    if (known && rl_equal(known->members_of, column))
        near.members = known->members;
    else
        near.members = rl_session_ask(
            session, rl_sql(stage, "SELECT DISTINCT %1$s FROM %2$s WHERE %1$s IS NOT NULL",
                            rl_name(stage, column), rl_relation(stage, rl_read_spans(read))));
    RL_PUSH(stage->arena, &choice->members, near);
}
