/* Text files as Parquet.
 *
 * A dataset is kept in parts, each a run of its files, so that a new or grown file costs only its
 * own part. A part's key names its first file, and its facts say how many follow and what their
 * stamps were. It has every cell of the catalog where that cannot change its rows or its notes, and
 * otherwise just those that the question reads. */
#include "engine/caching/internal.h"
#include "source/traits.h"

/* Each part that is in use takes a file descriptor. */
enum { MOST_PARTS = 96, MOST_NEW_PARTS = 32 };
static const int64_t PART_BYTES = INT64_C(256) << 20;

typedef struct part {
    rl_stamped_files files;
    const rl_cell_set *cells; /* NULL until it has been found or parsed */
    rl_cache_entry entry;     /* if it was found */
    rl_cache_file *rows;
    rl_tallies tallies;
    int64_t doubts_us[RL_DOUBT_COUNT];
    bool has_changed; /* while it was parsed */
} part;

typedef RL_ARRAY(part) parts;

typedef struct supply {
    rl_session *session;
    rl_arena *arena;
    rl_cache *cache;
    rl_watched_dataset *watched;
} supply;

static const char *stamp_of(const supply *s, rl_stamped_files files) {
    rl_arena scratch = {0};
    rl_text stamps = {.arena = &scratch};
    RL_EACH (file, files)
        rl_text_add(&stamps, "%s ", file->stamp);
    const char *stamp = rl_cache_key(s->cache, "files %s", rl_text_get(&stamps));
    rl_arena_release(&scratch);
    return stamp;
}

static const char *key_of(const supply *s, const rl_cell_set *cells, rl_stamped_files files) {
    return rl_cache_key(s->cache, "part %s %s", cells->key, files.items[0].stamp);
}

static bool has_doubts(const part *p) {
    return p->doubts_us[RL_REPEATED] || p->doubts_us[RL_SKIPPED];
}

/* Whether reading only the wanted cells would have given the same rows and notes. */
static bool serves(const supply *s, const part *p) {
    const rl_cell_set *wanted = &s->watched->wanted;
    if (rl_equal(p->cells->key, wanted->key))
        return true;
    RL_EACH (column, p->cells->spec.columns)
        if (has_doubts(p) && column->reading >= RL_READ_TIME &&
            rl_cell_position(wanted, column) == wanted->spec.columns.count)
            return false;
    return rl_source_is_divisible(&wanted->spec, p->tallies);
}

/* Finding */

static json_t *facts_of(const supply *s, const part *p) {
    json_t *tallies = json_array();
    RL_EACH (tally, p->tallies)
        json_array_append_new(tallies, json_pack("{s:s, s:o, s:I}", "what", tally->what, "first",
                                                 json_string_nocheck(tally->first), "count",
                                                 (json_int_t)tally->count));
    return json_pack("{s:I, s:s, s:o, s:I, s:I}", "files", (json_int_t)p->files.count, "stamp",
                     stamp_of(s, p->files), "tallies", tallies, "repeated",
                     (json_int_t)p->doubts_us[RL_REPEATED], "skipped",
                     (json_int_t)p->doubts_us[RL_SKIPPED]);
}

static int64_t integer_in(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

/* A part that starts `files`, or one of no files. */
static part find_with(const supply *s, const rl_cell_set *cells, rl_stamped_files files) {
    part p = {.cells = cells};
    json_t *facts = rl_recall(&p.entry, s->session, key_of(s, cells, files));
    p.files = (rl_stamped_files){files.items, (size_t)integer_in(facts, "files")};
    p.doubts_us[RL_REPEATED] = integer_in(facts, "repeated");
    p.doubts_us[RL_SKIPPED] = integer_in(facts, "skipped");
    RL_EACH_JSON (tally, json_object_get(facts, "tallies"))
        rl_tallies_add(s->arena, &p.tallies,
                       (rl_tally){rl_json_text(tally, "what"), rl_json_text(tally, "first"),
                                  integer_in(tally, "count")});
    bool is_found = facts && p.files.count <= files.count &&
                    rl_equal(rl_json_text(facts, "stamp"), stamp_of(s, p.files)) && serves(s, &p);
    json_decref(facts);
    return is_found ? p : (part){0};
}

static part find(const supply *s, rl_stamped_files files) {
    part wide = find_with(s, &s->watched->all, files);
    if (wide.files.count == files.count || rl_equal(s->watched->all.key, s->watched->wanted.key))
        return wide;
    part narrow = find_with(s, &s->watched->wanted, files);
    return narrow.files.count > wide.files.count ? narrow : wide;
}

/* The newest file is the likeliest to grow, so it stands alone. */
static parts divide(const supply *s, bool reuses) {
    rl_stamped_files files = s->watched->files;
    const rl_stamped_file *newest = files.items;
    int64_t all_bytes = 0;
    RL_EACH (file, files) {
        newest = file->modified_us >= newest->modified_us ? file : newest;
        all_bytes += file->bytes;
    }
    int64_t limit =
        all_bytes / MOST_NEW_PARTS > PART_BYTES ? all_bytes / MOST_NEW_PARTS : PART_BYTES;

    parts all = {0};
    int64_t room = 0; /* in the last part */
    for (size_t i = 0; i < files.count;) {
        rl_stamped_file *file = &files.items[i];
        part found = reuses ? find(s, (rl_stamped_files){file, files.count - i}) : (part){0};
        if (found.files.count) {
            RL_PUSH(s->arena, &all, found);
            i += found.files.count;
            room = 0;
            continue;
        }
        bool stands_alone = file == newest && file->bytes;
        if (room <= 0 || stands_alone) {
            RL_PUSH(s->arena, &all, {.files = {file, 0}});
            room = stands_alone ? 0 : limit;
        }
        all.items[all.count - 1].files.count++;
        room -= file->bytes;
        i++;
    }
    return all;
}

/* Parsing */

static bool goes_on(void *db, const rl_progress *progress) {
    (void)progress;
    return !rl_db_cancelled(db);
}

/* In a database of its own, which may be ruined by a cell that the question does not even need, and
 * which takes its memory with it. */
static rl_status convert(part *p, bool *can_be_careful, const supply *s, const rl_source_spec *spec,
                         const rl_cache_file *draft, rl_error *err) {
    rl_plan_stage *stage = &s->session->stage;
    rl_engine_options options = s->session->answer->options;
    options.watch = options.watch ? goes_on : NULL;
    options.context = s->session->answer->db;
    rl_answer *helper = NULL;
    rl_source source = {0};
    rl_status status = rl_answer_create(&helper, &options, err);
    if (status == RL_OK)
        status = rl_source_open(&source, s->arena, helper->db, spec, err);
    bool spares_order = source.is_slow_in_order && rl_json_text(s->watched->dataset->json, "time");
    if (status == RL_OK)
        status = (spares_order ? rl_db_execute_unordered : rl_db_execute)(
            helper->db, rl_sql_write_rows(stage, rl_sql(stage, "(%s)", source.select), draft), err);
    for (rl_doubt doubt = RL_REPEATED; status == RL_OK && doubt < RL_DOUBT_COUNT; doubt++)
        p->doubts_us[doubt] = rl_db_take_doubt(helper->db, doubt);
    p->tallies = source.tallies;
    *can_be_careful = source.can_be_careful;
    rl_answer_destroy(helper);
    return status;
}

static const char *subject_of(const supply *s, const part *p) {
    return rl_format(s->arena, "%s: %s%s", s->watched->dataset->name, p->files.items[0].path,
                     p->files.count > 1 ? rl_format(s->arena, " and %zu more", p->files.count - 1)
                                        : "");
}

/* Fails with RL_ERR_INPUT if the files are at fault, or these cells do not serve. */
static rl_status parse_with(part *p, const supply *s, const rl_cell_set *cells, rl_error *err) {
    rl_cache_file *draft = rl_cache_draft(s->cache);
    if (!draft)
        return RL_ERR_SYSTEM;
    rl_source_spec spec = cells->spec;
    spec.paths = (rl_strings){0};
    RL_EACH (file, p->files)
        RL_PUSH(s->arena, &spec.paths, file->path);
    p->cells = cells;

    bool can_be_careful = false;
    rl_status status = convert(p, &can_be_careful, s, &spec, draft, err);
    spec.is_careful = status == RL_ERR_INPUT && can_be_careful;
    if (spec.is_careful)
        status = convert(p, &can_be_careful, s, &spec, draft, err);
    if (status != RL_OK || !serves(s, p)) {
        rl_cache_release(s->cache, draft);
        return status == RL_OK ? RL_ERR_INPUT : status;
    }
    p->rows = draft;
    p->has_changed = !rl_files_are_unchanged(s->session, s->watched, p->files);
    if (!p->has_changed)
        rl_remember(s->session,
                    (rl_cache_entry){.key = key_of(s, cells, p->files),
                                     .kind = "source",
                                     .subject = subject_of(s, p)},
                    facts_of(s, p), draft);
    return RL_OK;
}

static rl_status parse(part *p, const supply *s, rl_error *err) {
    const rl_watched_dataset *watched = s->watched;
    const char *in_vain =
        rl_cache_key(s->cache, "indivisible %s %s", watched->all.key, stamp_of(s, p->files));
    if (rl_equal(watched->all.key, watched->wanted.key) || rl_is_remembered(s->session, in_vain))
        return parse_with(p, s, &watched->wanted, err);
    rl_status status = parse_with(p, s, &watched->all, err);
    if (status == RL_OK || status == RL_ERR_CANCELLED)
        return status;
    const char *subject = rl_format(s->arena, "%s has faults", subject_of(s, p));
    if (status == RL_ERR_INPUT)
        rl_remember(s->session,
                    (rl_cache_entry){.key = in_vain, .kind = "finding", .subject = subject}, NULL,
                    NULL);
    return parse_with(p, s, &watched->wanted, err);
}

static rl_status fill(parts all, const supply *s, rl_error *err) {
    rl_status status = RL_OK;
    RL_EACH (p, all) {
        if (status == RL_OK && p->cells)
            p->rows = rl_cache_hold_rows(s->cache, &p->entry);
        if (status == RL_OK && !p->rows)
            status = parse(p, s, err);
    }
    return status;
}

/* Some files may be empty or lack a column, which is a fault only if all do. */
static bool gather(parts *out, const supply *s) {
    *out = divide(s, true);
    if (out->count > MOST_PARTS)
        *out = divide(s, false);
    rl_error fault = {0};
    rl_status status = fill(*out, s, &fault);
    if (status == RL_OK)
        return true;
    RL_EACH (p, *out)
        rl_cache_release(s->cache, p->rows);
    if (status != RL_ERR_INPUT || out->count == 1)
        return false;
    RL_EACH (file, s->watched->files)
        if (fault.line && rl_equal(fault.file, file->path))
            return false;
    out->items[0] = (part){.files = s->watched->files};
    out->count = 1;
    return fill(*out, s, &fault) == RL_OK;
}

/* Reading */

/* Of the parts that have those cells, with the columns of `spec`; NULL if there are none. */
static const char *select_from(const supply *s, parts all, const rl_cell_set *cells,
                               const rl_source_spec *spec) {
    rl_plan_stage *stage = &s->session->stage;
    rl_strings paths = {0};
    RL_EACH (p, all)
        if (p->cells == cells)
            RL_PUSH(s->arena, &paths, p->rows->path);
    rl_strings columns = {0};
    RL_EACH (column, spec->columns)
        RL_PUSH(s->arena, &columns,
                rl_sql(stage, "kept.c%zu AS c%zu", rl_cell_position(cells, column), columns.count));
    return paths.count
               ? rl_sql(stage, "SELECT %s FROM %s AS kept", rl_join(s->arena, columns, ", "),
                        rl_parquet_rows(stage->arena, paths))
               : NULL;
}

/* Its cells have been read already, so each needs only the plainest reading of its type. */
static rl_plain_file as_plain_file(const supply *s, const part *p, const rl_source_spec *spec) {
    rl_plain_file file = {.path = p->rows->path};
    RL_EACH (column, spec->columns) {
        rl_reading reading = column->reading <= RL_READ_LIST  ? RL_READ_NAME
                             : column->reading < RL_READ_TIME ? RL_READ_NUMBER
                                                              : RL_READ_TIME;
        RL_PUSH(s->arena, &file.columns,
                {rl_format(s->arena, "c%zu", rl_cell_position(p->cells, column)), reading,
                 .epoch_unit = RL_EPOCH_US});
    }
    return file;
}

static void raise_doubts(const supply *s, const part *p) {
    const rl_zone *zone = NULL;
    if (!has_doubts(p) ||
        rl_zone_load(&zone, s->arena, s->watched->wanted.spec.timezone, NULL) != RL_OK)
        return;
    for (rl_doubt doubt = RL_REPEATED; doubt < RL_DOUBT_COUNT; doubt++)
        rl_db_meet_local_time(s->session->answer->db, zone, p->doubts_us[doubt]);
}

static bool is_divisible(const supply *s, parts all) {
    const rl_cell_set *cells = &s->watched->all;
    RL_EACH (p, all)
        if (p->has_changed || has_doubts(p) || !rl_equal(p->cells->key, cells->key) ||
            !rl_source_is_divisible(&cells->spec, p->tallies))
            return false;
    return true;
}

bool rl_caching_supply_source(rl_session *session, rl_opened *opened) {
    if (!session->caching)
        return false;
    supply s = {session, session->stage.arena, session->caching->cache,
                rl_watched_dataset_named(session, opened->dataset->name)};
    parts all;
    if (!s.watched->identity || s.watched->is_parquet || !gather(&all, &s))
        return false;
    if (is_divisible(&s, all))
        rl_learn_divisible(session, s.watched);

    rl_source *source = &opened->source;
    const char *wide = select_from(&s, all, &s.watched->all, &opened->spec);
    const char *narrow = select_from(&s, all, &s.watched->wanted, &opened->spec);
    *source = (rl_source){.select = wide ? wide : narrow, .is_columnar = true};
    if (wide && narrow)
        source->select = rl_format(s.arena, "%s UNION ALL %s", wide, narrow);
    RL_EACH (file, s.watched->files)
        RL_PUSH(s.arena, &source->files, file->path);
    RL_EACH (p, all) {
        RL_EACH (tally, p->tallies)
            rl_tallies_add(s.arena, &source->tallies, *tally);
        raise_doubts(&s, p);
        RL_PUSH(s.arena, &source->plain.files, as_plain_file(&s, p, &opened->spec));
    }
    source->notes = rl_tallies_words(s.arena, source->tallies);
    return true;
}
