/* How far each source has come. A mark ends with the clock that the source was read by, since
 * reading it by another leaves the stored rows at their old times. That is noted and not refused:
 * the path may now hold other rows, for which the new clock is right. */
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

rl_status rl_import_mark(const char **out, rl_arena *arena, rl_import *import,
                         const rl_family *family, const char *source, rl_error *err) {
    *out = NULL;
    rl_status status =
        rl_store_mark(out, arena, import->options->store, name_of(family), source, err);
    if (!*out || !family)
        return status;
    const char *clock = strstr(*out, CLOCK_START); /* which a mark need not have */
    if (clock && rl_equal(clock, clock_of(arena, family)))
        return status;
    if (clock) {
        const char *what = rl_format(arena,
                                     "source{s} with a new clock: rows that were stored with %s "
                                     "stay as they are, so any that is read again counts twice",
                                     clock);
        rl_tallies_add(&import->round_arena, &import->tallies, (rl_tally){what, source, 1});
        *out = rl_copy(arena, (rl_slice){*out, (size_t)(clock - *out)});
    }
    return rl_import_set_mark(import, family, source, *out, err);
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
