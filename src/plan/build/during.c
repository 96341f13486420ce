/* A test on a job log's own keys, such as job=17, is a range of time in disguise. A sample gets
 * such a key only from a span that holds it, and a missing key passes no test, so only samples
 * within the passing spans can count. Reads treat their extent as they do the plan's range. */
#include "plan/build/builder.h"

const rl_step *rl_spans_that_matter(rl_builder *b, const rl_choice *choice, rl_tests tests) {
    if (!b->is_bounded || !rl_shape_is_sampled(choice->shape))
        return NULL;
    rl_keyset at_hand = choice->shape->keys;
    RL_EACH (link, choice->route.links) {
        const rl_table *table = link->table;
        rl_tests own =
            rl_tests_on(b, tests, rl_keyset_minus(rl_plain_keys(table->shape), at_hand), true);
        if (own.count && table->shape->timing == RL_SPANS) {
            rl_read read = {table->dataset, rl_tested_keys(own),
                            .request = &(rl_request){.during = NULL}};
            const rl_step *spans = rl_emit_tests(b, rl_read_values(b, read, table->columns), own);
            return rl_emit_distinct(b, spans, RL_NAMES("_start", "_end"));
        }
        at_hand = rl_keyset_or(at_hand, table->shape->keys);
    }
    return NULL;
}
