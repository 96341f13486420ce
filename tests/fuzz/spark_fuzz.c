/* What a Spark Connect server sends: the body of a reply, or the lines of its headers. */
#include "base/utf8.h"
#include "fuzz/fuzzing.h"
#include "spark/reply.h"

#include <string.h>

static bool lies_in(rl_slice part, rl_slice whole) {
    return part.data >= whole.data && part.length <= whole.length &&
           (size_t)(part.data - whole.data) <= whole.length - part.length;
}

static void read_as_headers(rl_slice text) {
    rl_arena arena = {0};
    rl_grpc_outcome outcome = {0};
    while (text.length)
        rl_reply_header(&outcome, &arena, rl_slice_cut(&text, '\n'));
    require(outcome.has_status ? outcome.status >= 0 : outcome.status == 0);
    if (outcome.message)
        require(rl_utf8_is_valid(rl_slice_of(outcome.message)) && !strchr(outcome.message, '\n'));
    rl_arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rl_slice body = slice_of(data, size);
    rl_slice found;
    if (rl_reply_session(&found, body))
        require(found.length && lies_in(found, body));
    if (rl_reply_cell(&found, body) && found.data) {
        require(lies_in(found, body));
        require(!rl_reply_cell(&found, slice_of(data, size - 1)));
    }
    read_as_headers(body);
    return 0;
}
