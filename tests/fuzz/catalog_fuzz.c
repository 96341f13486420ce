/* A catalog, and a question of it if it loads. */
#include "fuzz/fuzzing.h"
#include "plan/step.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* A catalog may name other files to read, and those must stay in the working folder. */
    for (size_t i = 0; i < size; i++)
        if (data[i] == '\\' ||
            (data[i] == '/' &&
             !(i > 0 && i + 1 < size && data[i - 1] > '9' && data[i + 1] > '9')) ||
            data[i] == 0)
            return -1;
    rl_catalog *catalog = NULL;
    rl_error err = {0};
    if (rl_catalog_open(&catalog, put_file("racklens.yaml", slice_of(data, size)), &err) != RL_OK) {
        require(err.message[0]);
        return 0;
    }
    rl_plan *plan = NULL;
    require(rl_plan_create(&plan, catalog, RL_STRINGS("energy", "heat", "--by=job,rack"), NULL,
                           &err) == RL_OK ||
            strncmp(err.message, "step ", 5) != 0);
    rl_plan_destroy(plan);
    rl_catalog_destroy(catalog);
    return 0;
}
