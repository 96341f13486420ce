#include "source/database_rows.h"

#include "database/module.h"
#include "format/paths.h"
#include "source/records.h"

typedef struct origin {
    const rl_dataset_reader *reader;
    rl_database_kind kind;
    rl_strings addresses;
    rl_fetch fetch;
} origin;

static rl_database_options options_for(rl_database_kind kind, const char *address,
                                       const rl_db *db) {
    rl_stopper stopper = rl_db_stopper(db);
    return (rl_database_options){kind, address, false, stopper.should_stop, stopper.context};
}

/* A row in a database has no line, so the message says whose it is. */
static rl_status name_holder(const char *holder, rl_error *err) {
    rl_error cause = *err;
    rl_error_set(err, cause.status, &(rl_location){cause.file, .line = cause.line}, "%s: %s",
                 holder, cause.message);
    rl_error_hint(err, "%s", cause.hint);
    return cause.status;
}

static rl_status fetch_from(rl_sink *sink, const origin *o, const char *address, rl_error *err) {
    const rl_dataset_reader *reader = o->reader;
    const char *holder = o->fetch.table
                             ? rl_format(reader->arena, "table '%s'", o->fetch.table)
                             : rl_format(reader->arena, "the query of '%s'", reader->spec->dataset);
    rl_database_options options = options_for(o->kind, address, reader->db);
    rl_database *database = NULL;
    rl_fetching *rows = NULL;
    rl_strings header = {0};
    size_t *positions = NULL;
    rl_status status = rl_database_open(&database, &options, err);
    if (status == RL_OK)
        status = rl_fetch_prepare(&rows, &header, database, &o->fetch, err);
    if (status == RL_OK)
        status = rl_dataset_reader_locate(
            &positions, reader, header,
            o->kind == RL_SQLITE ? rl_format(reader->arena, "%s in %s", holder, address) : holder,
            err);
    sink->path = o->kind == RL_SQLITE ? address : NULL;
    if (status == RL_OK && (status = rl_fetch_rows(sink, rows, err)) == RL_ERR_INPUT)
        name_holder(holder, err);
    rl_database_close(database);
    return status;
}

static rl_status fetch_from_module(rl_sink *sink, const origin *o, const char *address,
                                   rl_error *err) {
    const rl_dataset_reader *reader = o->reader;
    const char *server = rl_setting_text(reader->spec->settings, "server");
    rl_database_options options = options_for(o->kind, address, reader->db);
    rl_status status = server ? rl_address_check(o->kind, server, err) : RL_OK;
    sink->path = o->kind == RL_PYTHON ? address : NULL;
    if (status == RL_OK &&
        (status = rl_module_fetch(sink, &options, server, &o->fetch, err)) == RL_ERR_INPUT)
        name_holder(rl_format(reader->arena, "dataset '%s'", reader->spec->dataset), err);
    return status;
}

static rl_status produce(void *context, rl_sink *sink, rl_error *err) {
    const origin *o = context;
    rl_status status = RL_OK;
    for (size_t i = 0; status == RL_OK && i < o->addresses.count; i++)
        status = (rl_is_module(o->kind) ? fetch_from_module
                                        : fetch_from)(sink, o, o->addresses.items[i], err);
    return status;
}

static origin origin_of(const rl_dataset_reader *reader) {
    const rl_source_spec *spec = reader->spec;
    return (origin){reader,
                    rl_database_kind_named(spec->format),
                    rl_setting_list(spec->settings, "server"),
                    {rl_setting_text(spec->settings, "table"),
                     rl_setting_text(spec->settings, "query"), reader->zone, spec->choice}};
}

rl_status rl_database_header(rl_strings *out, rl_arena *arena, rl_db *db,
                             const rl_source_spec *spec, rl_error *err) {
    origin o = origin_of(&(rl_dataset_reader){.spec = spec});
    *out = (rl_strings){0};
    if (rl_is_module(o.kind))
        return RL_OK;
    rl_database_options options =
        options_for(o.kind, *(o.kind == RL_SQLITE ? spec->paths : o.addresses).items, db);
    rl_database *database = NULL;
    rl_fetching *rows = NULL;
    rl_strings header = {0};
    rl_status status = rl_database_open(&database, &options, err);
    if (status == RL_OK)
        status = rl_fetch_prepare(&rows, &header, database, &o.fetch, err);
    *out = rl_strings_copy(arena, header);
    rl_database_close(database);
    return status;
}

rl_status rl_open_database_rows(rl_source *source, rl_arena *arena, const rl_dataset_reader *reader,
                                rl_error *err) {
    const rl_source_spec *spec = reader->spec;
    origin o = origin_of(reader);
    rl_status status = RL_OK;
    if (!rl_has_server(o.kind)) {
        status =
            rl_paths_expand(&source->files, arena, rl_db_stopper(reader->db), spec->paths, err);
        o.addresses = source->files;
    }
    if (status == RL_OK && !o.addresses.count)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the dataset has no %s",
                       rl_has_server(o.kind) ? "server" : "path");
    const char *select = NULL;
    if (status == RL_OK)
        status = rl_records_load(&select, reader, produce, &o, err);
    if (status == RL_OK)
        source->select = rl_copy(arena, rl_slice_of(select));
    else if (status == RL_ERR_SYSTEM)
        rl_error_locate(err, &spec->declared);
    source->is_columnar = true;
    source->is_drained = spec->taker.take;
    return status;
}
