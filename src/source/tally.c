#include "source/tally.h"

#include <inttypes.h>

void rl_tallies_add(rl_arena *arena, rl_tallies *tallies, rl_tally later) {
    RL_EACH (known, *tallies)
        if (rl_equal(known->what, later.what)) {
            known->count += later.count;
            return;
        }
    RL_PUSH(arena, tallies,
            {rl_copy(arena, rl_slice_of(later.what)), rl_copy(arena, rl_slice_of(later.first)),
             later.count});
}

static const char *words_for(rl_arena *arena, const rl_tally *t) {
    rl_text text = {.arena = arena};
    rl_text_add(&text, "%" PRId64 " ", t->count);
    for (rl_slice rest = rl_slice_of(t->what); rest.length;)
        if (rl_slice_strip_start(&rest, "{s}"))
            rl_text_add(&text, "%s", t->count == 1 ? "" : "s");
        else
            rl_text_add(&text, "%c", (rest.length--, *rest.data++));
    rl_text_add(&text, " (%s%s)", t->count == 1 ? "" : "first at ", t->first);
    return rl_text_get(&text);
}

rl_strings rl_tallies_words(rl_arena *arena, rl_tallies tallies) {
    rl_strings notes = {0};
    RL_EACH (tally, tallies)
        RL_PUSH(arena, &notes, words_for(arena, tally));
    return notes;
}
