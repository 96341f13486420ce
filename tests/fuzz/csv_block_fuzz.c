/* Plain CSV, split a part at a time. A long header puts the edge between two parts in the input. */
#include "db/csv_block.h"
#include "fuzz/fuzzing.h"

#include <string.h>

/* Takes the block's fields off `rest`, where they must stand in the same order. */
static void check_fields(rl_csv_block *block, rl_slice *rest) {
    while (block->at < block->end) {
        rl_slice line = rl_slice_cut(rest, '\n');
        require(line.data != NULL);
        line.length -= line.length && line.data[line.length - 1] == '\r';
        while (line.data) {
            rl_slice field;
            bool ends_line = rl_csv_block_take(&field, block);
            require(rl_slice_equal(field, rl_slice_cut(&line, ',')) && ends_line == !line.data);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char file[2 * RL_BLOCK_BYTES];
    if (size == 0 || size > RL_BLOCK_BYTES)
        return 0;
    size_t header = RL_BLOCK_BYTES - size / 2;
    memset(file, 'h', header - 1);
    file[header - 1] = '\n';
    memcpy(file + header, data, size);
    rl_csv_part part = {put_file("rows.csv", (rl_slice){file, header + size}),
                        (int64_t)(header + size), .header_lines = 1};
    rl_csv_block block = {.delimiter = ','};
    rl_slice rest = slice_of(data, size);
    for (; part.start < part.file_size && rl_csv_block_read(&block, &part);
         part.start += RL_BLOCK_BYTES)
        check_fields(&block, &rest);
    require(part.start < part.file_size || rest.length == 0);
    rl_csv_block_release(&block);
    return 0;
}
