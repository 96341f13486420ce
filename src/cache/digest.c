#include "cache/digest.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { BLOCK_BYTES = 128 << 10 };

static const char *spell(rl_arena *arena, XXH128_hash_t hash) {
    return rl_format(arena, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

const char *rl_digest_text(rl_arena *arena, const char *text) {
    return spell(arena, XXH3_128bits(text, strlen(text)));
}

static bool take_in(XXH3_state_t *state, char *block, int descriptor, rl_stopper stopper) {
    for (off_t offset = 0; !rl_should_stop(stopper);) {
        ssize_t length = pread(descriptor, block, BLOCK_BYTES, offset);
        if (length < 0 && errno == EINTR)
            continue;
        if (length <= 0)
            return length == 0;
        XXH3_128bits_update(state, block, (size_t)length);
        offset += length;
    }
    return false;
}

const char *rl_digest_file(rl_arena *arena, int descriptor, rl_stopper stopper) {
    XXH3_state_t *state = XXH3_createState();
    char *block = malloc(BLOCK_BYTES);
    bool is_read = state && block && XXH3_128bits_reset(state) == XXH_OK &&
                   take_in(state, block, descriptor, stopper);
    const char *digest = is_read ? spell(arena, XXH3_128bits_digest(state)) : NULL;
    free(block);
    XXH3_freeState(state);
    return digest;
}

static bool holds_this_code(const struct dl_phdr_info *object) {
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (uintptr_t)rl_digest_build - start < segment->p_memsz)
            return true;
    }
    return false;
}

/* The linker's build id is among an object's notes. */
static int take_notes(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    XXH128_hash_t *hash = context;
    if (!holds_this_code(object))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
        const void *notes = (const void *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE)
            *hash = XXH3_128bits_withSeed(notes, segment->p_memsz, hash->low64);
    }
    return 1;
}

const char *rl_digest_build(rl_arena *arena) {
    XXH128_hash_t hash = XXH3_128bits(RL_VERSION, sizeof RL_VERSION);
    dl_iterate_phdr(take_notes, &hash);
    return spell(arena, hash);
}
