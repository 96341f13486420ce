/* What the libFuzzer targets share. `./run fuzz` builds and runs them. */
#ifndef RL_TESTS_FUZZING_H
#define RL_TESTS_FUZZING_H

#include "base/text.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, it holds in every build. */
#define require(condition) ((condition) ? (void)0 : abort())

static inline rl_slice slice_of(const uint8_t *data, size_t size) {
    return (rl_slice){(const char *)data, size};
}

/* Writes a file in the working folder, which `./run fuzz` makes afresh, and gives its name. */
static inline const char *put_file(const char *name, rl_slice content) {
    FILE *file = fopen(name, "wbe");
    require(file && (!content.length || fwrite(content.data, content.length, 1, file) == 1) &&
            fclose(file) == 0);
    return name;
}

#endif
