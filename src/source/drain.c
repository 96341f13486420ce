#include "source/drain.h"

#include "kernel/key.h"
#include "parquet/footer.h"
#include "source/database_rows.h"
#include "source/records.h"

/* Text goes through our own readers, which give it to the taker themselves. The rest is SQL. */

typedef struct feeding {
    const rl_source_spec *spec;
    rl_cell *row;
    rl_status status;
    rl_error *err;
} feeding;

static rl_cell cell_of(const rl_vector *column, size_t row) {
    if (rl_vector_is_null(column, row))
        return (rl_cell){.missing = true};
    if (column->type == RL_VECTOR_REAL)
        return (rl_cell){.number = rl_vector_real(column, row, 0)};
    if (column->type == RL_VECTOR_WHOLE)
        return (rl_cell){.integer = rl_vector_whole(column, row, 0)};
    return (rl_cell){.text = rl_key_part_text((const rl_key_part *)column->data + row)};
}

static bool feed(void *context, const rl_vector *columns, size_t rows) {
    feeding *f = context;
    for (size_t row = 0; row < rows && f->status == RL_OK; row++) {
        for (size_t i = 0; i < f->spec->columns.count; i++)
            f->row[i] = cell_of(&columns[i], row);
        f->status = f->spec->taker.take(f->spec->taker.context, f->row, f->err);
    }
    return f->status == RL_OK;
}

rl_status rl_source_drain(rl_tallies *out, rl_arena *arena, rl_db *db, const rl_source_spec *spec,
                          rl_error *err) {
    rl_source source;
    rl_source_spec careful = *spec;
    careful.is_careful = true;
    rl_status status = rl_source_open(&source, arena, db, &careful, err);
    *out = source.tallies;
    if (status != RL_OK || source.is_drained)
        return status;
    bool is_fed = false;
    feeding f = {spec, RL_NEW_ARRAY(arena, rl_cell, spec->columns.count), .err = err};
    status = rl_db_feed(&is_fed, db, source.select, feed, &f, err);
    if (status != RL_OK && rl_source_blame(&source, db, err))
        return err->status;
    if (status == RL_OK && f.status == RL_OK && !is_fed)
        return rl_fail(err, RL_ERR_SYSTEM, NULL,
                       "DuckDB gave a column of another type than was asked");
    return status == RL_OK ? f.status : status;
}

/* Fields */

static rl_status add_metric(void *context, const rl_cell *row, rl_error *err) {
    rl_file_facts *findings = context;
    rl_found_table *table = rl_file_facts_table(findings, "");
    if (table->fields.count == RL_MAX_FIELDS)
        return rl_fail(err, RL_ERR_INPUT, NULL, "there are more than %d metrics", RL_MAX_FIELDS);
    if (!row->missing)
        rl_file_facts_add(findings, table, row->text, NULL);
    return RL_OK;
}

/* Those that the first column of `long` names. */
static rl_status add_metrics(rl_file_facts *out, rl_db *db, const rl_source_spec *spec,
                             const char *column, rl_error *err) {
    rl_source_spec plain = *spec;
    plain.settings = (rl_settings){0};
    RL_EACH (setting, spec->settings)
        if (!rl_equal(setting->key, "long"))
            RL_PUSH(out->arena, &plain.settings, *setting);
    plain.columns = (rl_source_columns){&(rl_source_column){column, .declared = spec->declared}, 1};
    plain.taker = (rl_cell_taker){add_metric, out};
    return rl_source_drain(&(rl_tallies){0}, out->arena, db, &plain, err);
}

/* A footer that cannot be read is left for the reading to name. */
static rl_strings parquet_columns(rl_arena *arena, const char *path) {
    rl_strings names = {0};
    rl_parquet_footer footer;
    rl_parquet_footer_read(&footer, arena, path);
    RL_EACH (column, footer.columns)
        if (!column->is_nested)
            RL_PUSH(arena, &names, rl_copy(arena, column->name));
    return names;
}

static rl_status survey(rl_file_facts *out, rl_strings *header, const rl_source_spec *spec,
                        rl_error *err) {
    const char *path = spec->paths.items[0];
    const char *name = NULL;
    rl_status status = rl_source_format(&name, spec, path, err);
    const rl_record_format *format = status == RL_OK ? rl_record_format_named(name) : NULL;
    if (status == RL_OK && !format)
        *header = parquet_columns(out->arena, path);
    out->is_exhaustive = true;
    if (!format || rl_survey_file(out, format, path, spec->settings, &(rl_error){0}) == RL_OK)
        return status;
    out->sought.count = 0; /* the file may lack one */
    return rl_survey_file(out, format, path, spec->settings, err);
}

rl_status rl_source_fields(rl_file_facts *out, rl_db *db, const rl_source_spec *spec,
                           rl_error *err) {
    rl_strings header = {0};
    rl_strings pair = rl_setting_list(spec->settings, "long");
    bool is_database = rl_database_kind_named(spec->format);
    const char *table = is_database ? rl_setting_text(spec->settings, "table") : NULL;
    rl_status status = is_database ? rl_database_header(&header, out->arena, db, spec, err)
                                   : survey(out, &header, spec, err);
    RL_EACH (name, header)
        if (!rl_strings_has(pair, *name))
            rl_file_facts_add(out, rl_file_facts_table(out, table ? table : ""), rl_slice_of(*name),
                              NULL);
    return status == RL_OK && pair.count ? add_metrics(out, db, spec, pair.items[0], err) : status;
}
