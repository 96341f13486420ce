/* A cursor's rows as text. Each renderer starts at the first row, may rewind, and holds no rows in
 * memory. It flushes `out`, and stops with RL_ERR_SYSTEM as soon as a write fails. */
#ifndef RL_RENDER_RENDER_H
#define RL_RENDER_RENDER_H

#include "base/zone.h"
#include "rows/cursor.h"

#include <stdio.h>

/* Zero gives the defaults. */
typedef struct rl_render_options {
    const rl_zone *zone;   /* for the times of tables and plots; CSV and JSON are in UTC */
    const char *zone_name; /* NULL for UTC */
    rl_strings notes;      /* JSON carries them */
    bool marks_keys;       /* JSON says which columns are keys */
    /* CSV has units in its header, and a ' before any text that a spreadsheet would run. */
    bool for_spreadsheets;
    size_t width; /* the columns that a plot may fill; 0 for 80 */
    bool color;
    bool is_terminal; /* then even CSV escapes control characters */
} rl_render_options;

typedef rl_status rl_renderer(FILE *out, rl_cursor *rows, const rl_render_options *options,
                              rl_error *err);

/* By rl_type. */
extern const char *const rl_json_type_names[];

/* Aligned and rounded, with units in the header. */
RL_MUST_CHECK rl_renderer rl_render_table;
/* Sparklines if the rows are by time, else bars. Fails with RL_ERR_USAGE, having written nothing,
 * if no column is a measured number or there are too many series. */
RL_MUST_CHECK rl_renderer rl_render_plot;
/* One header line, RFC 4180 quoting, and numbers that read back exactly. */
RL_MUST_CHECK rl_renderer rl_render_csv;
/* {"version":1,"columns":[{"name","type","units"}],"rows":[[...]],"notes":[...]} */
RL_MUST_CHECK rl_renderer rl_render_json;
/* [{"COLUMN":CELL,...},...] */
RL_MUST_CHECK rl_renderer rl_render_records;

#endif
