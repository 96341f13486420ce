#include "base/folder.h"
#include "base/scratch.h"
#include "base/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool exists(const char *path) {
    struct stat about;
    return lstat(path, &about) == 0;
}

/* Its lock goes, as it would with its process. */
static const char *abandon_one(rl_arena *arena) {
    rl_scratch scratch;
    assert_int_equal(rl_scratch_make(&scratch, arena, NULL), RL_OK);
    assert_int_equal(mkdir(rl_format(arena, "%s/spilled", scratch.path), 0700), 0);
    close(scratch.lock);
    return scratch.path;
}

static void a_sweep_takes_only_what_was_abandoned(void **state) {
    (void)state;
    rl_arena arena = {0};
    const char *place = NULL;
    assert_int_equal(rl_temporary_folder(&place, &arena, NULL), RL_OK);
    setenv("TMPDIR", place, 1);

    rl_scratch in_use;
    assert_int_equal(rl_scratch_make(&in_use, &arena, NULL), RL_OK);
    const char *abandoned = abandon_one(&arena);
    const char *link = abandon_one(&arena);
    const char *of_another_machine = rl_format(&arena, "%s-abcdef", link);
    assert_int_equal(rename(link, of_another_machine), 0);
    assert_int_equal(symlink(of_another_machine, link), 0);
    const char *plain = NULL;
    assert_int_equal(rl_temporary_folder(&plain, &arena, NULL), RL_OK);

    rl_scratch_sweep();
    assert_false(exists(abandoned));
    assert_true(exists(in_use.path) && exists(plain) && exists(link));
    assert_true(exists(rl_format(&arena, "%s/spilled", of_another_machine)));

    const char *path = in_use.path;
    rl_scratch_remove(&in_use);
    assert_false(exists(path));
    rl_scratch_remove(&in_use);
    rl_folder_remove(place);
    rl_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_takes_only_what_was_abandoned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
