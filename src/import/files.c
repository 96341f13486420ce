/* Sources that are read from their start. One that has not changed is passed over, and one that was
 * interrupted is parsed again but written only from where it stopped. */
#include "base/ascii.h"
#include "format/lines.h"
#include "import/internal.h"
#include "ingest/points.h"
#include "store/folder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { POINT_BYTES_PER_WRITE = 16 << 20, NANOSECOND_DIGITS = 19 };

#define ALL_ROWS INT64_MAX

int rl_memory_file(const char **path, rl_arena *arena, rl_error *err) {
    int file = memfd_create("racklens-import", MFD_CLOEXEC);
    if (file < 0)
        (void)!rl_fail_on_file(err, "create", "a file in memory");
    *path = rl_format(arena, "/proc/self/fd/%d", file);
    return file;
}

uint64_t rl_family_hash(const rl_family *family) {
    rl_arena scratch = {0};
    rl_text text = {.arena = &scratch};
    RL_EACH (member, family->members) {
        rl_mapping m = rl_map_table(&scratch, family, *member, &(rl_found_table){0}, NULL);
        rl_text_add(&text, "%s%s", m.table, m.options);
        RL_EACH (mapped, m.fields)
            rl_text_add(&text, "%s%s", mapped->field.name, mapped->field.meaning);
    }
    uint64_t hash = rl_index_hash((rl_slice){text.data, text.length});
    rl_arena_release(&scratch);
    return hash;
}

/* A mark is this stamp, and then the number of rows that are in. */
typedef struct marked_pass {
    rl_pass pass; /* first, so that a checkpoint can find the rest */
    const char *stamp;
    int64_t modified_us;
} marked_pass;

static rl_status checkpoint(rl_pass *pass, rl_import *import, rl_error *err) {
    const marked_pass *m = (marked_pass *)pass;
    rl_arena scratch = {0};
    rl_status status =
        rl_import_set_mark(import, pass->family, pass->path,
                           rl_format(&scratch, "%s%" PRId64, m->stamp, pass->rows), err);
    rl_arena_release(&scratch);
    return status;
}

typedef rl_status row_reader(rl_pass *pass, rl_import *import, rl_error *err);

static rl_status import_file(marked_pass *m, rl_import *import, uint64_t hash, row_reader *read,
                             rl_error *err) {
    rl_arena *arena = &import->round_arena;
    struct stat file;
    if (stat(m->pass.path, &file) != 0)
        return rl_fail_on_file(err, "read", m->pass.path);
    m->modified_us = file.st_mtim.tv_sec * RL_SECOND_US + file.st_mtim.tv_nsec / 1000;
    m->stamp = rl_format(arena, "%" PRIx64 " %" PRId64 " %" PRId64 " ", hash, (int64_t)file.st_size,
                         m->modified_us);
    m->pass.checkpoint = checkpoint;

    const char *mark = NULL;
    rl_status status = rl_import_mark(&mark, arena, import, m->pass.family, m->pass.path, err);
    if (status != RL_OK)
        return status;
    if (mark && strncmp(mark, m->stamp, strlen(m->stamp)) == 0)
        m->pass.rows_to_skip = strtoll(mark + strlen(m->stamp), NULL, 10);
    if (m->pass.rows_to_skip == ALL_ROWS) {
        import->current->sources_unchanged++;
        return RL_OK;
    }
    import->current->sources_read++;
    status = read(&m->pass, import, err);
    m->pass.rows = ALL_ROWS;
    return status == RL_OK ? checkpoint(&m->pass, import, err) : status;
}

/* Nothing tells whether a database has changed, or in what order it will give its rows. Its mark
 * only keeps its clock. */
static rl_status import_database(rl_pass *pass, rl_import *import, rl_error *err) {
    const char *source = pass->path ? pass->path : "server";
    const char *mark = NULL;
    rl_status status =
        rl_import_mark(&mark, &import->round_arena, import, pass->family, source, err);
    if (status != RL_OK)
        return status;
    import->current->sources_read++;
    status = rl_import_rows(pass, import, err);
    return status == RL_OK && !mark ? rl_import_set_mark(import, pass->family, source, "", err)
                                    : status;
}

rl_status rl_import_source(rl_import *import, const rl_family *family, const char *path,
                           rl_error *err) {
    marked_pass m = {.pass = {.family = family, .path = path}};
    rl_status status = rl_database_kind_named(family->model->format)
                           ? import_database(&m.pass, import, err)
                           : import_file(&m, import, family->hash, rl_import_rows, err);
    RL_EACH (tally, m.pass.tallies)
        rl_tallies_add(&import->round_arena, &import->tallies, *tally);
    return status;
}

/* Line protocol */

static rl_status write_points(rl_pass *pass, rl_import *import, rl_text *text, int64_t last_line,
                              rl_error *err) {
    rl_points_options options = {.precision_ns = RL_PRECISION_BY_SIZE,
                                 .now_us = ((marked_pass *)pass)->modified_us,
                                 .lines_before = (size_t)pass->rows};
    rl_points_outcome outcome;
    rl_status status = RL_OK;
    do
        status = rl_ingest_points(&outcome, import->options->store,
                                  (rl_slice){text->data, text->length}, &options, err);
    while (status != RL_OK && rl_import_waits_out(import, outcome.refusal));
    import->current->rows += (int64_t)outcome.rows;
    text->length = 0;
    pass->rows = last_line;
    if (status == RL_ERR_INPUT)
        rl_error_locate(err, &(rl_location){.file = pass->path});
    if (status == RL_OK)
        status = checkpoint(pass, import, err);
    return status == RL_OK ? rl_import_announce(import, err) : status;
}

/* A line that was cut inside its last number still parses. */
static bool ends_in_whole_time(rl_slice line) {
    size_t digits = 0;
    while (digits < line.length && rl_is_digit(line.data[line.length - 1 - digits]))
        digits++;
    return digits == NANOSECOND_DIGITS && digits < line.length &&
           line.data[line.length - 1 - digits] == ' ';
}

static rl_status read_points(rl_pass *pass, rl_import *import, rl_error *err) {
    rl_arena scratch = {0};
    rl_text text = {.arena = &scratch};
    rl_lines lines = {0};
    rl_status status = rl_stream_open(&lines.stream, pass->path, err);
    pass->rows = pass->rows_to_skip;
    while (status == RL_OK && rl_lines_next(&lines, err)) {
        if (lines.number <= pass->rows_to_skip)
            continue;
        if (lines.is_cut && !ends_in_whole_time(lines.text)) {
            rl_tallies_add(&import->round_arena, &import->tallies,
                           (rl_tally){RL_NOTE_CUT_OFF, pass->path, 1});
            break;
        }
        rl_text_append(&text, lines.text);
        rl_text_append(&text, rl_slice_of("\n"));
        if (text.length >= POINT_BYTES_PER_WRITE)
            status = write_points(pass, import, &text, lines.number, err);
    }
    if (status == RL_OK && (status = lines.status) == RL_OK)
        status = write_points(pass, import, &text, lines.number, err);
    rl_stream_close(lines.stream);
    rl_arena_release(&scratch);
    return status;
}

rl_status rl_import_points(rl_import *import, const char *path, rl_error *err) {
    return import_file(&(marked_pass){.pass.path = path}, import, 0, read_points, err);
}
