/* A question's words, between blanks. A plan that is made must also load from its own JSON. */
#include "fuzz/fuzzing.h"
#include "plan/plan.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static rl_catalog *catalog;
    require(catalog ||
            rl_catalog_open(&catalog, RL_SOURCE_DIR "/tests/fuzz/seeds/catalog/site.yaml", NULL) ==
                RL_OK);
    rl_arena arena = {0};
    rl_strings words = {0};
    for (rl_slice rest = rl_slice_trim(slice_of(data, size)); rest.data;)
        RL_PUSH(&arena, &words, rl_copy(&arena, rl_slice_cut(&rest, ' ')));

    rl_plan *plan = NULL;
    rl_plan *again = NULL;
    rl_error err = {0};
    rl_status status = rl_plan_create(&plan, catalog, words, NULL, &err);
    require(status != RL_ERR_INPUT);
    const char *json = NULL;
    require(status != RL_OK || (rl_plan_json(&json, &arena, plan, &err) == RL_OK &&
                                rl_plan_parse(&again, rl_slice_of(json), NULL, &err) == RL_OK));
    rl_plan_destroy(again);
    rl_plan_destroy(plan);
    rl_arena_release(&arena);
    return 0;
}
