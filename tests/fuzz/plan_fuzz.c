/* A saved plan. */
#include "fuzz/fuzzing.h"
#include "plan/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rl_arena arena = {0};
    rl_plan *plan = NULL;
    rl_error err = {0};
    if (rl_plan_parse(&plan, slice_of(data, size), NULL, &err) == RL_OK)
        require(*rl_plan_words(&arena, plan) && *rl_plan_dot(&arena, plan));
    else
        require(err.message[0]);
    rl_plan_destroy(plan);
    rl_arena_release(&arena);
    return 0;
}
