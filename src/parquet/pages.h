/* The values of one flat column of a Parquet file, a page at a time.
 *
 * This is a short cut for the usual files, and gives no reasons: whatever it does not know, or
 * finds damaged, is left for DuckDB to read or to name. */
#ifndef RL_PARQUET_PAGES_H
#define RL_PARQUET_PAGES_H

#include "parquet/footer.h"

typedef struct rl_parquet_page {
    size_t rows;
    /* The bits of an int64_t, or of a double for either real type. For bytes, the index in `texts`.
     * A null row has `text_count`. */
    uint64_t *values;
    const uint64_t *is_present; /* 0 or 1 for each row; NULL if all are */
    const rl_slice *texts;
    size_t text_count;
    bool has_new_texts; /* else they are those of the chunk's last page */
} rl_parquet_page;

/* One for each thread and column. It keeps its memory from chunk to chunk. */
typedef struct rl_parquet_pages rl_parquet_pages;

/* NULL if memory ran out. */
rl_parquet_pages *rl_parquet_pages_create(void);
void rl_parquet_pages_destroy(rl_parquet_pages *pages);

/* `file` is open for reading, and borrowed. */
void rl_parquet_pages_begin(rl_parquet_pages *pages, int file, const rl_parquet_chunk *chunk);
/* The same for a chunk whose pages have been read already. They are borrowed. */
void rl_parquet_pages_begin_in(rl_parquet_pages *pages, const char *bytes,
                               const rl_parquet_chunk *chunk);
/* The chunk's next page that has rows, which lasts until the next call. False if there is none. */
bool rl_parquet_pages_next(rl_parquet_page *out, rl_parquet_pages *pages);

#endif
