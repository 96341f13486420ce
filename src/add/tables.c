/* An unknown table: whether it is one at all, whether it is long or wide, and what it means. */
#include "add/adder.h"

#include "add/guess/shape.h"

enum { ROWS_SAMPLED = 20000, ROWS_OF_A_METRIC = 3000, MOST_COLUMNS = 5000 };
enum { ROWS_SEARCHED = 2000000, MOST_OTHER_FILES = 200 };

typedef struct study {
    rl_adder *adder;
    const rl_group *group;
    rl_sampling sampling;
    rl_arena scratch;
} study;

static void suggest(rl_table_proposal *out, const study *s, rl_yaml_entry setting,
                    const char *advice) {
    setting.is_off = true;
    RL_PUSH(s->adder->arena, &out->settings, setting);
    RL_PUSH(s->adder->arena, &out->advice, advice);
}

static void guess_sample(rl_table_proposal *out, study *s, rl_sample *sample) {
    rl_arena *arena = s->adder->arena;
    if (sample->names.count > MOST_COLUMNS)
        return;
    if (rl_equal(s->sampling.format, "csv") && !rl_sample_respell(sample, &s->scratch))
        suggest(out, s,
                (rl_yaml_entry){"decimal", "comma", .remark = "or point: 1,250 could be either"},
                "numbers such as 1,250 could be read two ways: set 'decimal'");
    RL_EACH (name, sample->names)
        *name = rl_copy(arena, rl_slice_of(*name));
    out->guess = rl_guess_table(arena, &s->adder->catalog->dictionary, sample, s->group->title,
                                s->group->names_hosts);
}

/* Nodes of two makes may report one metric in different units, each in its own file. */
static void search_other_files(rl_sample *spread, study *s, rl_sampling sampling) {
    rl_loose_files files = s->group->files;
    size_t count = files.count < MOST_OTHER_FILES ? files.count : MOST_OTHER_FILES;
    sampling.most_rows = 1;
    for (size_t i = 0; i < count && !rl_adder_must_stop(s->adder); i++) {
        sampling.path = files.items[i * files.count / count]->path;
        sampling.rows_searched = ROWS_SEARCHED / count;
        if (sampling.path == s->sampling.path)
            continue;
        rl_arena scratch = {0};
        rl_sample other;
        if (rl_sample_file(&other, &scratch, s->adder, &sampling, &(rl_error){0}) == RL_OK ||
            other.cells.count)
            rl_gather_units(spread, &s->scratch, &other);
        rl_arena_release(&scratch);
    }
}

/* Fills `out` if the table is long or wide. A fault in its rows is known from the flat sample. */
static void reshape(rl_table_proposal *out, study *s, const rl_sample *flat) {
    rl_arena *arena = s->adder->arena;
    rl_strings pair = rl_find_long(arena, flat);
    const char *pattern = !pair.count && rl_equal(s->sampling.format, "csv")
                              ? rl_find_wide(arena, &s->adder->catalog->dictionary, flat->names)
                              : NULL;
    rl_sampling sampling = s->sampling;
    rl_setting wide = {"wide", {&pattern, 1}};
    if (pair.count) {
        RL_PUSH(arena, &out->settings,
                {"long", rl_yaml_list(arena, pair), .remark = "guess: a row for each metric"});
        RL_PUSH(arena, &sampling.each, pair.items[0]);
        size_t unit = rl_find_unit_column(flat);
        if (unit < flat->names.count)
            RL_PUSH(arena, &sampling.each, flat->names.items[unit]);
        sampling.rows_searched = ROWS_SEARCHED;
        sampling.most_rows = ROWS_OF_A_METRIC;
    } else if (pattern) {
        RL_PUSH(arena, &out->settings,
                {"wide", rl_yaml_text(arena, pattern),
                 .remark = "guess: a column for each node and metric"});
        sampling.settings = (rl_settings){&wide, 1};
    } else {
        return;
    }
    rl_sample sample;
    if (rl_sample_file(&sample, &s->scratch, s->adder, &sampling, &(rl_error){0}) != RL_OK &&
        !sample.cells.count)
        return;
    if (pair.count)
        sample = rl_spread_long(&s->scratch, &sample);
    if (sampling.each.count > 1)
        search_other_files(&sample, s, sampling);
    guess_sample(out, s, &sample);
}

static rl_status propose(rl_table_proposal *out, study *s, rl_error *err) {
    rl_sample sample;
    rl_error fault = {0};
    bool is_faulty = rl_sample_file(&sample, &s->scratch, s->adder, &s->sampling, &fault) != RL_OK;
    const char *cause = rl_reason_of(&s->scratch, &fault);
    if (!sample.cells.count && !is_faulty)
        return rl_fail(err, RL_ERR_INPUT, NULL, "%s, or a header with no rows", rl_no_table);
    rl_table_proposal reshaped = {0};
    reshape(&reshaped, s, &sample);
    guess_sample(out, s, &sample);
    /* Beside `sensor`, a `value` may be one quantity, which the file's name gives. */
    if (reshaped.guess.has_measures || reshaped.guess.mixed_units.count ||
        (reshaped.guess.has_time && !out->guess.has_measures))
        *out = reshaped;
    if (!out->guess.columns.count)
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "more than %d columns, in no pattern of nodes and metrics", MOST_COLUMNS);
    if (!is_faulty)
        return RL_OK;
    /* Prose has commas too. */
    if (out->guess.used_count < 2)
        return rl_fail(err, RL_ERR_INPUT, NULL, "%s",
                       rl_equal(s->sampling.format, "csv") ? rl_no_table : cause);
    suggest(
        out, s, (rl_yaml_entry){"on_error", "skip", .remark = "to pass over bad rows"},
        rl_format(s->adder->arena, "%s has a fault: %s", rl_path_name(s->sampling.path), cause));
    return RL_OK;
}

rl_status rl_propose_table(rl_table_proposal *out, rl_adder *adder, const rl_group *group,
                           rl_error *err) {
    const rl_loose_file *largest = group->files.items[0];
    RL_EACH (file, group->files)
        largest = (*file)->size > largest->size ? *file : largest;
    study s = {adder, group, {group->kind.format, largest->path, .most_rows = ROWS_SAMPLED}, {0}};
    *out = (rl_table_proposal){0};
    rl_status status = propose(out, &s, err);
    rl_arena_release(&s.scratch);
    return status;
}
