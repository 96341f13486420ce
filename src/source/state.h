/* What the files that open a source share. */
#ifndef RL_SOURCE_STATE_H
#define RL_SOURCE_STATE_H

#include "source/file_format.h"

struct rl_source_state {
    const rl_source_spec *spec;
    const rl_zone *zone;
    rl_strings names;
    const rl_file_format *format;    /* NULL to tell from each file */
    const rl_record_format *records; /* if only our own reader knows the format */
    const char *select_as_stored;    /* with names left as they are stored; or NULL */
};

static inline rl_dataset_reader rl_source_reader(const struct rl_source_state *state,
                                                 rl_arena *arena, rl_db *db) {
    return (rl_dataset_reader){state->spec, state->zone, state->names, db, .arena = arena};
}

/* source.c */
RL_MUST_CHECK rl_status rl_source_read_spec(struct rl_source_state *out, rl_arena *arena,
                                            const rl_source_spec *spec, rl_error *err);

/* formats.c. Sets `format` or `records`, or for a database or a store neither. */
RL_MUST_CHECK rl_status rl_find_format(struct rl_source_state *out, rl_arena *arena,
                                       const char *name, rl_error *err);
/* `chosen`, or if that is NULL the one that the file's content or name shows. */
const rl_file_format *rl_file_format_of(const rl_file_format *chosen, const char *path,
                                        const rl_stream *stream);

/* file_rows.c. The format's `inspect`, as far as the dataset's settings allow a scan. */
RL_MUST_CHECK rl_status rl_inspect_file(rl_scan *out, const rl_file_format *format,
                                        const rl_dataset_reader *reader, const char *path,
                                        rl_stream *stream, rl_error *err);
/* As rl_source_open, for a dataset in files. */
RL_MUST_CHECK rl_status rl_open_file_rows(rl_source *source, rl_arena *arena,
                                          const rl_dataset_reader *reader, rl_error *err);

#endif
