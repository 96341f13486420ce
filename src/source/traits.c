#include "source/traits.h"

#include "source/file_format.h"

#include <stdio.h>

const char *rl_source_side_file(rl_arena *arena, const rl_source_spec *spec, const char *path) {
    const rl_record_format *format = rl_record_format_named(spec->format);
    return format && format->side_file ? format->side_file(arena, path) : NULL;
}

bool rl_source_is_parquet(const rl_source_spec *spec, const char *path) {
    if (spec->format)
        return rl_equal(spec->format, rl_parquet_file.name);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    char head[8];
    size_t length = fread(head, 1, sizeof head, file);
    fclose(file);
    return rl_parquet_file.recognises((rl_slice){head, length});
}

/* Any that is not named here may be, which costs only speed. */
static bool may_be_of_a_cell(const rl_tally *tally) {
    return !rl_equal(tally->what, RL_NOTE_COMMENT) && !rl_equal(tally->what, RL_NOTE_TITLE);
}

bool rl_source_is_divisible(const rl_source_spec *spec, rl_tallies tallies) {
    static const char *const row_for_row[] = {NULL, "csv", "jsonl", "ldms", "parquet"};
    RL_EACH (tally, tallies)
        if (may_be_of_a_cell(tally))
            return false;
    if (rl_setting_text(spec->settings, "long") || rl_setting_text(spec->settings, "wide"))
        return false;
    for (size_t i = 0; i < RL_COUNT_OF(row_for_row); i++)
        if (rl_equal(spec->format, row_for_row[i]))
            return true;
    return false;
}
