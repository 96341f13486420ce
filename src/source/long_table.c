#include "source/long_table.h"

#include "format/filename.h"
#include "source/typed.h"
#include "sql/quote.h"

static void enrol(rl_key_census *census, rl_strings names) {
    RL_EACH (name, names)
        if (*name && !rl_strings_has(census->keys, *name))
            RL_PUSH(census->arena, &census->keys, rl_copy(census->arena, rl_slice_of(*name)));
}

/* A metric need be in only one of the files, so each is asked only while one is still to be met. */
static rl_status take_census(const rl_dataset_reader *reader, rl_strings header,
                             const char *metric_sql, const char *from, const char *path,
                             rl_error *err) {
    rl_arena *arena = reader->arena;
    rl_key_census *census = reader->census;
    const char *pattern = rl_setting_text(reader->spec->settings, "filename");
    rl_strings names = {0};
    rl_status status = pattern ? rl_filename_fields(&names, arena, pattern, err) : RL_OK;
    enrol(census, names);
    enrol(census, header);
    census->first_file = census->first_file ? census->first_file : path;

    rl_strings absent = {0};
    RL_EACH (name, reader->names)
        if (!rl_strings_has(census->keys, *name))
            RL_PUSH(arena, &absent, rl_sql_string(arena, *name));
    if (status != RL_OK || !absent.count)
        return status;
    /* The others are for the hint of an error. */
    const char *sql = rl_format(arena,
                                "SELECT name FROM (SELECT DISTINCT %s AS name FROM %s)"
                                " ORDER BY name IN (%s) DESC NULLS LAST, name LIMIT %zu",
                                metric_sql, from, rl_join(arena, absent, ", "),
                                absent.count + (census->first_file == path ? 200 : 0));
    status = rl_typed_ask(&names, reader, sql, "cannot read the names of the metrics", err);
    if (status == RL_OK)
        enrol(census, names);
    return status;
}

rl_status rl_long_widen(rl_scan *out, rl_strings *header, const rl_dataset_reader *reader,
                        const char *from, const char *path, rl_error *err) {
    rl_arena *arena = reader->arena;
    rl_strings pair = rl_setting_list(reader->spec->settings, "long");
    *out = (rl_scan){.before = "", .after = ""};
    if (rl_setting_text(reader->spec->settings, "wide"))
        return rl_fail(err, RL_ERR_INPUT, NULL, "'wide' applies only to CSV files");
    if (!pair.count)
        return RL_OK;
    RL_EACH (name, pair)
        if (!rl_strings_has(*header, *name))
            return rl_fail(err, RL_ERR_INPUT, NULL, "there is no column '%s', which 'long' names",
                           *name);

    const char *metric = rl_format(arena, "%s::VARCHAR", rl_sql_name(arena, pair.items[0]));
    rl_status status =
        reader->census ? take_census(reader, *header, metric, from, path, err) : RL_OK;
    rl_text before = {.arena = arena};
    rl_text_add(&before, "(SELECT *");
    rl_strings metrics = {0};
    RL_EACH (name, reader->names) {
        if (rl_strings_has(*header, *name))
            continue;
        RL_PUSH(arena, header, *name);
        RL_PUSH(arena, &metrics, rl_sql_string(arena, *name));
        rl_text_add(&before, ", CASE WHEN %s = %s THEN %s END AS _metric%zu", metric,
                    metrics.items[metrics.count - 1], rl_sql_name(arena, pair.items[1]),
                    metrics.count);
    }
    rl_text_add(&before, " FROM ");
    bool is_filtered =
        reader->census && metrics.count && !rl_strings_has(reader->names, pair.items[1]);
    out->before = rl_text_get(&before);
    out->after = is_filtered
                     ? rl_format(arena, " WHERE %s IN (%s))", metric, rl_join(arena, metrics, ", "))
                     : ")";
    return status;
}
