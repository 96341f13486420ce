/* How far each source has come. A mark ends with the clock that the source was read by, since
 * reading it by another would leave the stored rows at their old times, or store each twice. */
#include "import/internal.h"

#include <stdlib.h>
#include <string.h>

#define CLOCK_START "'timezone: "

static const char *name_of(const rl_family *family) {
    return family ? family->name : "";
}

static const char *clock_of(rl_arena *arena, const rl_family *family) {
    if (!family)
        return "";
    const rl_dataset *model = family->model;
    char offset[RL_TIME_TEXT_SIZE];
    return rl_format(arena, CLOCK_START "%s' and 'clock_offset: %s%s'",
                     model->timezone ? model->timezone : "UTC",
                     model->clock_offset_us < 0 ? "-" : "",
                     rl_duration_format(offset, llabs(model->clock_offset_us)));
}

rl_status rl_import_mark(const char **out, rl_arena *arena, const rl_import *import,
                         const rl_family *family, const char *source, rl_error *err) {
    *out = NULL;
    rl_status status =
        rl_store_mark(out, arena, import->options->store, name_of(family), source, err);
    /* The marks of earlier releases have none. */
    const char *clock = *out && family ? strstr(*out, CLOCK_START) : NULL;
    if (!clock || rl_equal(clock, clock_of(arena, family)))
        return status;
    rl_error_set(err, RL_ERR_INPUT, &family->model->where, "'%s' was imported with %s",
                 family->name, clock);
    rl_error_hint(err, "put those back, or remove each of its tables with 'racklens store drop'");
    return RL_ERR_INPUT;
}

rl_status rl_import_set_mark(const rl_import *import, const rl_family *family, const char *source,
                             const char *mark, rl_error *err) {
    rl_arena scratch = {0};
    rl_status status =
        rl_store_set_mark(import->options->store, name_of(family), source,
                          rl_format(&scratch, "%s %s", mark, clock_of(&scratch, family)), err);
    rl_arena_release(&scratch);
    return status;
}
