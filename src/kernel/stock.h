/* Samples dealt out by key: each series is a few runs of rows in time order, in memory or on disk.
 *
 * A row is a time and some values. Rows arrive on many threads, in any order, and all are kept. */
#ifndef RL_KERNEL_STOCK_H
#define RL_KERNEL_STOCK_H

#include "kernel/key.h"
#include "kernel/per_thread.h"
#include "kernel/run.h"

/* Stands for a null time, as NaN does for a null value. */
#define RL_NO_TIME INT64_MIN

enum { RL_STOCK_MOST_VALUES = 1000, RL_STOCK_MOST_TOTALLED = 250 };

typedef struct rl_stock {
    rl_workspace *workspace;
    size_t columns;     /* that arrive before the key: the time, then the values */
    size_t width;       /* of a row that is kept */
    size_t block_words; /* in the largest blocks, which hold whole rows */
    bool only_totals;
    size_t allowance; /* the bytes that one thread may fill before it spills */
    rl_per_thread sinks;

    /* Once it is finished: */
    rl_key_index keys;
    rl_row_run *runs;  /* series after series, in the order of their keys' numbers */
    size_t *first_run; /* for each series, and then their end */
    size_t rows, untimed_rows;
} rl_stock;

rl_stock *rl_stock_create(rl_workspace *workspace, size_t key_width, size_t value_count);
/* For a stock that has no rows yet: makes it add samples up as they come. Each series then has a
 * few rows at time 0, with these four for each value, over samples that have it and a time. */
void rl_stock_keep_only_totals(rl_stock *stock);
enum { RL_TOTAL_COUNT, RL_TOTAL_SUM, RL_TOTAL_MIN, RL_TOTAL_MAX, RL_TOTAL_SLOTS };

/* Copies up to RL_VECTOR_ROWS rows of the time, the values and the key. For any thread. */
bool rl_stock_add(rl_stock *stock, const rl_vector *columns, size_t rows);
/* The same in two steps, for a caller that can tell repeated keys cheaply. A series' number holds
 * only on the thread that asked for it, and `columns` are the time and the values. */
bool rl_stock_number(uint32_t *out, rl_stock *stock, const rl_key_part *key);
bool rl_stock_add_numbered(rl_stock *stock, const uint32_t *numbers, const rl_vector *columns,
                           size_t rows);
/* The same for any number of rows of one series, in order of time. The first value of each row is
 * at `values`, and each further one `stride` beyond. Not for a stock of totals. */
bool rl_stock_add_series(rl_stock *stock, uint32_t number, const int64_t *times,
                         const double *values, size_t stride, size_t rows);
/* For when every thread has done adding. */
bool rl_stock_finish(rl_stock *stock);
/* Frees at once the rows of a stock that will not be finished. */
void rl_stock_abandon(rl_stock *stock);

size_t rl_stock_series_rows(const rl_stock *stock, size_t series);

#endif
