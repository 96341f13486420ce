/* A Parquet file: its footer, and the pages of every column. */
#include "fuzz/fuzzing.h"
#include "parquet/pages.h"

#include <fcntl.h>
#include <math.h>

enum { MOST_ROWS = 1 << 21 }; /* since a few bytes can stand for very many */

static size_t check_page(const rl_parquet_page *page, rl_parquet_type type) {
    for (size_t i = 0; type == RL_PARQUET_BYTES && i < page->rows; i++)
        require(page->values[i] < page->text_count + (page->is_present && !page->is_present[i]));
    for (size_t i = 0; page->has_new_texts && i < page->text_count; i++)
        require(rl_slice_trim(page->texts[i]).length <= page->texts[i].length);
    return page->rows;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = put_file("samples.parquet", slice_of(data, size));
    int file = open(path, O_RDONLY | O_CLOEXEC);
    rl_arena arena = {0};
    rl_parquet_footer footer;
    require(rl_parquet_footer_read(&footer, &arena, path) == (footer.columns.count > 0));
    rl_parquet_pages *pages = rl_parquet_pages_create();
    size_t rows = 0;
    RL_EACH (each, footer.columns) {
        const rl_parquet_column *column = each;
        require(!isnan(column->statistics.least) && !isnan(column->statistics.greatest));
        rl_parquet_chunks chunks = rl_parquet_footer_chunks(&arena, &footer, &column, 1);
        RL_EACH (chunk, chunks) {
            rl_parquet_pages_begin(pages, file, chunk);
            for (rl_parquet_page page; rows < MOST_ROWS && rl_parquet_pages_next(&page, pages);)
                rows += check_page(&page, column->type);
        }
    }
    rl_parquet_pages_destroy(pages);
    rl_arena_release(&arena);
    close(file);
    return 0;
}
