#include "store/locks.h"

#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>

enum { FIRST_GENERATION_BYTE = 64 };

int rl_locks_open(const char *store, bool writes, rl_error *err) {
    rl_arena scratch = {0};
    const char *path = rl_format(&scratch, "%s/" RL_LOCK_FILE, store);
    int locks = open(path, O_CLOEXEC | (writes ? O_RDWR | O_CREAT : O_RDONLY), 0666);
    if (locks < 0)
        (void)!rl_fail_on_file(err, "open", path);
    rl_arena_release(&scratch);
    return locks;
}

/* A length of 0 reaches past every byte. */
static struct flock range(int type, int64_t start, int64_t length) {
    return (struct flock){.l_type = (short)type, .l_start = start, .l_len = length};
}

static bool set_lock(int locks, int command, struct flock bytes) {
    while (fcntl(locks, command, &bytes) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

bool rl_lock_take(int locks, rl_lock lock, bool waits) {
    return set_lock(locks, waits ? F_OFD_SETLKW : F_OFD_SETLK, range(F_WRLCK, lock, 1));
}

void rl_lock_release(int locks, rl_lock lock) {
    set_lock(locks, F_OFD_SETLK, range(F_UNLCK, lock, 1));
}

bool rl_pin_generations(int locks, int64_t from) {
    return set_lock(locks, F_OFD_SETLK, range(F_RDLCK, FIRST_GENERATION_BYTE + from, 0)) &&
           (!from || set_lock(locks, F_OFD_SETLK, range(F_UNLCK, FIRST_GENERATION_BYTE, from)));
}

bool rl_is_generation_pinned(int locks, int64_t generation) {
    struct flock bytes = range(F_WRLCK, FIRST_GENERATION_BYTE + generation, 1);
    return fcntl(locks, F_OFD_GETLK, &bytes) != 0 || bytes.l_type != F_UNLCK;
}
