/* The text of a metrics protocol, written to a store with the meanings that its files have. */
#ifndef RL_INGEST_POINTS_H
#define RL_INGEST_POINTS_H

#include "base/index.h"
#include "store/store.h"

typedef enum rl_points_format { RL_POINTS_INFLUX, RL_POINTS_PROMETHEUS } rl_points_format;

/* A precision that goes by the size of each time, as for a file. */
enum { RL_PRECISION_BY_SIZE = -1 };

typedef struct rl_points_options {
    rl_points_format format;
    int64_t precision_ns; /* what a line's time counts; 0 for the format's own unit */
    int64_t now_us;       /* for lines with no time */
    const char *node;     /* for lines that name none; may be NULL */
    /* If not NULL, a line that is not about one of these nodes refuses the whole text. */
    const rl_index *allowed_nodes;
    size_t lines_before; /* the text, for numbering its own */
} rl_points_options;

typedef struct rl_points_outcome {
    size_t rows, values; /* that were stored */
    size_t bad_lines;
    rl_refusal refusal; /* after a failure */
} rl_points_outcome;

/* Returns once the rows are on disk. As in InfluxDB, a bad line costs only itself: the others are
 * stored, and the call then fails as RL_REFUSED_MALFORMED, naming the first bad line. After any
 * other failure nothing has been acknowledged. For any number of threads. */
RL_MUST_CHECK rl_status rl_ingest_points(rl_points_outcome *out, rl_store *store, rl_slice text,
                                         const rl_points_options *options, rl_error *err);

#endif
