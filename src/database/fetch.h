/* A table or a query as rows of text. */
#ifndef RL_DATABASE_FETCH_H
#define RL_DATABASE_FETCH_H

#include "database/database.h"
#include "format/sink.h"

/* Fields that a grouped fetch adds: a text that is the same in all rows whose keys are spelled the
 * same, and the number of those rows. */
#define RL_SERIES_TAG "racklens:series"
#define RL_SERIES_ROWS "racklens:rows"

typedef struct rl_time_field {
    const char *name;
    rl_epoch_unit epoch_unit;
} rl_time_field;

typedef struct rl_member_choice {
    const char *field;
    rl_strings members;
} rl_member_choice;

/* Which rows can matter. Others may come too, and those with no time always do. */
typedef struct rl_row_choice {
    /* Those whose time is in [from_us, to_us), or whose span touches that. A bound outside the
     * years 1 to 9999 is none. */
    rl_time_field time; /* or a span's start; with no name, there is no such test */
    rl_time_field end;  /* a span's, or no name. A span in one field has its name in both */
    int64_t from_us, to_us;

    RL_ARRAY(rl_member_choice) members; /* those that have one of each list */

    rl_strings series; /* the fields that make up a tag */
    bool is_grouped;   /* in place of any test: one row for each spelling of the wanted fields */
    rl_strings tags;   /* if there are any, only rows that have one */
} rl_row_choice;

typedef struct rl_fetch {
    const char *table, *query; /* one of them */
    const rl_zone *zone;       /* of times without an offset */
    rl_row_choice choice;
} rl_fetch;

typedef struct rl_fetching rl_fetching;

/* Finds the table's or query's columns, without running it. `*out` and the names in `header` live
 * as long as the connection, and `fetch` is borrowed for as long. */
RL_MUST_CHECK rl_status rl_fetch_prepare(rl_fetching **out, rl_strings *header,
                                         rl_database *database, const rl_fetch *fetch,
                                         rl_error *err);
/* Streams the fields that the sink wants. Those, and the choice's, must be in the header. */
RL_MUST_CHECK rl_status rl_fetch_rows(rl_sink *sink, rl_fetching *rows, rl_error *err);

#endif
