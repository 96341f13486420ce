/* The footer of a Parquet file, without the length and the magic word that follow it. */
#include "fuzz/fuzzing.h"
#include "parquet/footer.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rl_arena arena = {0};
    rl_parquet_footer footer;
    if (rl_parquet_footer_parse(&footer, &arena, slice_of(data, size))) {
        const rl_parquet_column *time = rl_parquet_footer_column(&footer, "time");
        require(!time || (!isnan(time->statistics.least) && !isnan(time->statistics.greatest) &&
                          time->per_second >= 0));
    } else {
        require(footer.columns.count == 0);
    }
    rl_arena_release(&arena);
    return 0;
}
