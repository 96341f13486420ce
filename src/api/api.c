/* The public functions that span layers. The rest stand with what they open, read or destroy. */
#include "engine/engine.h"

const char *rl_version(void) {
    return RL_VERSION;
}

static bool is_wanted(void *cancel, const rl_progress *progress) {
    (void)progress;
    return !__atomic_load_n((const volatile int *)cancel, __ATOMIC_RELAXED);
}

static rl_status run_and_destroy(rl_answer **out, rl_plan *plan, const volatile int *cancel,
                                 rl_error *err) {
    rl_engine_options options = {.watch = cancel ? is_wanted : NULL, .context = (void *)cancel};
    rl_status status = rl_engine_run(out, plan, &options, err);
    if (status == RL_OK)
        status = rl_answer_settle(*out, err);
    if (status != RL_OK) {
        rl_answer_destroy(*out);
        *out = NULL;
    }
    rl_plan_destroy(plan);
    return status;
}

rl_status rl_ask(rl_answer **out, const rl_catalog *catalog, const char *const *words,
                 rl_error *err) {
    return rl_ask_cancellable(out, catalog, words, NULL, err);
}

rl_status rl_ask_cancellable(rl_answer **out, const rl_catalog *catalog, const char *const *words,
                             const volatile int *cancel, rl_error *err) {
    if (out)
        *out = NULL;
    if (!out || !catalog || !words)
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "rl_ask needs a place for the answer, a catalog and words");
    rl_strings question = {(const char **)words, 0};
    while (words[question.count])
        question.count++;
    rl_plan *plan = NULL;
    rl_status status = rl_plan_create(&plan, catalog, question, NULL, err);
    return status == RL_OK ? run_and_destroy(out, plan, cancel, err) : status;
}

rl_status rl_run(rl_answer **out, const char *plan_json, rl_error *err) {
    if (out)
        *out = NULL;
    if (!out || !plan_json)
        return rl_fail(err, RL_ERR_USAGE, NULL, "rl_run needs a place for the answer, and a plan");
    rl_plan *plan = NULL;
    rl_status status = rl_plan_parse(&plan, rl_slice_of(plan_json), NULL, err);
    return status == RL_OK ? run_and_destroy(out, plan, NULL, err) : status;
}
