/* A format that racklens parses itself: text in, rows out. Each is a file in readers/ that defines
 * `rl_format_<file name>`, with any helpers in a folder of that name. `err` is never NULL here. */
#ifndef RL_FORMAT_READER_H
#define RL_FORMAT_READER_H

#include "base/index.h"
#include "format/settings.h"
#include "format/sink.h"
#include "format/stream.h"

/* Readers refuse a file with more fields than this, and a survey stops at this many bytes. */
enum { RL_MAX_FIELDS = 100000, RL_SURVEY_BYTES = 4 << 20 };

/* One file, at its start. */
typedef struct rl_input {
    const char *path;
    rl_stream *stream;
    rl_settings settings; /* "table" names the one to read; unset, it is the one named "" */
    rl_arena *arena;      /* scratch, released after the file; it must not grow with the rows */
} rl_input;

/* A further stream of the same text, from its start. */
RL_MUST_CHECK rl_status rl_input_open(rl_stream **out, const rl_input *input, rl_error *err);

typedef struct rl_found_field {
    const char *name;
    /* As a catalog would say it, in the built-in dictionary: "{value: power, units: W}". NULL if
     * the format does not say, which leaves it to the dataset's `columns`. */
    const char *meaning;
    /* It holds only if no dataset has spans of that label, or gives that place for the same
     * domains: a sample's job, failing a job log, and a switch as the rack, failing a layout. */
    bool is_stand_in;
    bool is_label, is_aside; /* a point's: see format/point_tables.h */
    /* It never has a meaning itself, though the format may work out other fields from it. */
    bool is_raw;
    rl_strings gives; /* those fields, as far as the format says */
} rl_found_field;

/* Rows that have the same domains. Each table becomes a dataset: that named "" has the name in the
 * catalog, and each other that name, '_' and its own. */
typedef struct rl_found_table {
    const char *name;
    RL_ARRAY(rl_found_field) fields;
    rl_index index; /* of their names */
    bool is_sparse; /* the values of one thing may be on separate rows */
} rl_found_table;

/* What some files hold. Zero, but for the arena, is empty. */
typedef struct rl_file_facts {
    rl_arena *arena;
    RL_ARRAY(rl_found_table *) tables;
    rl_strings sought;  /* names that a header may spell otherwise, or stand below a title */
    bool is_exhaustive; /* a format whose fields can change within a file surveys all of it */
} rl_file_facts;

/* These copy their text. A field that is there already keeps its meaning, unless it had none. */
rl_found_table *rl_file_facts_table(rl_file_facts *findings, const char *name);
rl_found_field *rl_file_facts_add(rl_file_facts *findings, rl_found_table *table, rl_slice field,
                                  const char *meaning);
/* NULL if there is none. */
rl_found_field *rl_found_field_named(const rl_found_table *table, rl_slice name);
/* `text` in quotes, to stand in a meaning: "{value: power, at: {device: %s}}". */
const char *rl_meaning_text(rl_arena *arena, rl_slice text);
/* False for a character that YAML refuses, or at which it ends a line. */
bool rl_is_safe_in_yaml(uint32_t code);

typedef struct rl_record_format {
    const char *name;
    /* Whether a file that starts with `head` is surely of this format. NULL for a format that
     * has no meanings of its own, which a catalog then does not survey. */
    bool (*recognises)(rl_slice head, const char *path);
    /* Adds the tables and fields that the start of the file shows. Every question waits for this,
     * so it reads no more than it must. A meaning is given only to a field that can have values,
     * since the planner prefers what is stored to what it could derive. */
    rl_status (*survey)(rl_file_facts *findings, const rl_input *input, rl_error *err);
    /* Gives every row of one table to the sink, in memory that does not grow with the file. */
    rl_status (*read)(rl_sink *sink, const rl_input *input, rl_error *err);
    /* The other file that reading `path` may open, or NULL. A cache watches it too. May be NULL. */
    const char *(*side_file)(rl_arena *arena, const char *path);
    bool is_binary; /* its stream gives the file's bytes, and mends no encoding or line end */
} rl_record_format;

/* Ends with NULL. The build generates it. */
extern const rl_record_format *const rl_record_formats[];

/* NULL if there is none. */
const rl_record_format *rl_record_format_named(const char *name);
/* Each opens the file, and puts its name in an error that has none. */
RL_MUST_CHECK rl_status rl_survey_file(rl_file_facts *findings, const rl_record_format *format,
                                       const char *path, rl_settings settings, rl_error *err);
RL_MUST_CHECK rl_status rl_read_file(rl_sink *sink, const rl_record_format *format,
                                     const char *path, rl_settings settings, rl_error *err);

#endif
