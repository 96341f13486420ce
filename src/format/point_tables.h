/* A file of points as tables, with a row for each line. A protocol says which table a point is in,
 * and what the tables that it knows mean.
 *
 * A table's fields are `time`, its keys (each named after its dimension), and the points' other
 * labels and values. One of these that has the name of `time` or of a key gains a '_'. */
#ifndef RL_FORMAT_POINT_TABLES_H
#define RL_FORMAT_POINT_TABLES_H

#include "format/point.h"
#include "format/reader.h"

/* Each array of fixed size here ends with a NULL, or an item that starts with one. */
typedef struct rl_point_table {
    const char *name;
    /* The label that names the node in place of the protocol's; "" if rows are about no node. */
    const char *node_label;
    struct {
        const char *dimension;
        const char *labels[5]; /* those that a point has, joined with '/' */
    } keys[3];
    /* Labels that only describe a series of one of the measures, so may change along it. */
    const char *asides[8];
    struct {
        const char *name, *meaning;
    } measures[13];
} rl_point_table;

typedef struct rl_point_protocol {
    rl_point_parser *parse;
    /* Gives the name of the point's table, and may rewrite the point to suit it. */
    rl_slice (*place)(rl_point *point);
    const char *node_labels[5]; /* the first that a point has is its node */
    const rl_point_table *tables;
    const rl_point_table *more_tables; /* or NULL */
} rl_point_protocol;

/* A point's place in the tables. Its text lasts as long as the point's. */
typedef struct rl_point_row {
    rl_slice table_name;
    const rl_point_table *table; /* with no name if the protocol does not know it */
    rl_point_label keys[4];      /* each named after its dimension, and perhaps empty */
    size_t key_count;
} rl_point_row;

/* For a row that has its table's name: takes the keys out of the point's labels. */
void rl_point_arrange(rl_point_row *row, rl_point *point, const rl_point_protocol *protocol);
bool rl_point_is_aside(const rl_point_table *table, rl_slice label);

/* The meaning of one of the table's measures, or NULL. */
const char *rl_point_meaning(const rl_point_table *table, rl_slice name);

typedef struct rl_point_tally {
    size_t samples, labelled, timed;
} rl_point_tally;

/* Counts the points in the start of a file. All are 0 if one of its whole lines is bad. */
rl_point_tally rl_points_tally(const rl_point_protocol *protocol, rl_slice head);
/* As a record format's `survey` and `read`. */
RL_MUST_CHECK rl_status rl_points_survey(rl_file_facts *findings, const rl_point_protocol *protocol,
                                         const rl_input *input, rl_error *err);
RL_MUST_CHECK rl_status rl_points_read(rl_sink *sink, const rl_point_protocol *protocol,
                                       const rl_input *input, rl_error *err);

#endif
