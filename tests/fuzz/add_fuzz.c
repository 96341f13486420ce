/* One text as all that `add` takes apart: a table, a list of paths and a catalog to extend. */
#include "add/guess/guess.h"
#include "add/guess/shape.h"
#include "add/pattern.h"
#include "add/pieces.h"
#include "base/utf8.h"
#include "catalog/sections.h"
#include "fuzz/fuzzing.h"

#include <string.h>

enum { LONGEST_INPUT = 1024 };

/* Whatever is guessed must load. */
static void guess(rl_arena *arena, const rl_dictionary *dictionary, rl_sample sample) {
    rl_guess guessed = rl_guess_table(arena, dictionary, &sample, sample.names.items[0], false);
    rl_yaml_entry columns = {"columns", .children = guessed.columns};
    const char *yaml = NULL;
    rl_error err = {0};
    const rl_reader reader = {arena, &err};
    require(rl_yaml_insert(&yaml, arena, "d:\n", "t", "d", (rl_yaml_entries){&columns, 1}, &err) ==
            RL_OK);
    const rl_node *root = rl_document_parse(&reader, rl_slice_of(yaml), "t");
    require(root);
    const rl_entry *entry = rl_node_get(root, "d");
    rl_dataset dataset = {.name = "d"};
    const rl_node *loaded = rl_node_get(entry->value, "columns")->value;
    require(rl_read_map(&reader, loaded, "the columns", NULL));
    RL_EACH (column, loaded->entries)
        require(rl_load_column(&dataset, dictionary, &reader, *column));
    require(dataset.columns.count == guessed.used_count);
    require(!guessed.used_count || rl_dataset_finish(&dataset, &reader, entry));
}

static void take_apart(rl_arena *arena, const rl_dictionary *dictionary, const char *text) {
    rl_sample sample = sample_of(arena, rl_slice_of(text));
    rl_sample_respell(&sample, arena);
    rl_find_wide(arena, dictionary, sample.names);
    guess(arena, dictionary,
          rl_find_long(arena, &sample).count ? rl_spread_long(arena, &sample) : sample);

    rl_strings paths = pieces_of(arena, rl_slice_of(text), '\n');
    rl_glob_candidates(arena, paths, true);
    rl_filename_proposal(arena, paths, "node", true);
    rl_shared_name(arena, paths);

    const char *yaml = NULL;
    rl_error err = {0};
    rl_yaml_entry entry = {.key = "new", .value = "x"};
    require(rl_yaml_insert(&yaml, arena, text, "t", "datasets", (rl_yaml_entries){&entry, 1},
                           &err) != RL_OK ||
            strlen(yaml) > strlen(text));
    require(rl_yaml_add_paths(&yaml, arena, text, "t", "d", paths, &err) != RL_OK ||
            strlen(yaml) > strlen(text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static rl_catalog *empty;
    require(empty || rl_catalog_open_text(&empty, "t", "version: 1\n", NULL) == RL_OK);
    if (size > LONGEST_INPUT || !rl_utf8_is_valid(slice_of(data, size)))
        return -1;
    rl_arena arena = {0};
    take_apart(&arena, &empty->dictionary, rl_copy(&arena, slice_of(data, size)));
    rl_arena_release(&arena);
    return 0;
}
