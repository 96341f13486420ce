#include "base/support.h"

#include "base/child.h"
#include "base/time.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#define PATIENCE_US (60 * RL_SECOND_US)

/* Gives the pipe that is its output. */
static int start_shell(rl_child *out, const char *script, bool is_apart) {
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    rl_child_options options = {(const char *[]){"sh", "-c", script, NULL},
                                .files = {RL_CHILD_NOTHING, ends[1]}, .file_count = 2,
                                .is_apart = is_apart};
    assert_int_equal(rl_child_start(out, &options), 0);
    close(ends[1]);
    return ends[0];
}

static const char *fate_of(const char *script, bool is_apart) {
    static char fate[RL_CHILD_FATE_SIZE];
    rl_child child;
    close(start_shell(&child, script, is_apart));
    assert_true(rl_child_await(&child, rl_steady_us() + PATIENCE_US));
    rl_child_end(&child);
    assert_int_equal(rl_child_has_succeeded(&child), !*script);
    return rl_child_fate(fate, &child);
}

static void it_says_how_each_ended(void **state) {
    (void)state;
    assert_string_equal(fate_of("", false), "exited with status 0");
    assert_string_equal(fate_of("exit 3", false), "exited with status 3");
    assert_string_equal(fate_of("kill -9 $$", false), "was ended by signal 9");
}

static void one_that_left_no_status_has_not_succeeded(void **state) {
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    assert_string_equal(fate_of("exit 3", false), "left no status");
    signal(SIGCHLD, SIG_DFL);
}

static void no_signal_is_blocked_and_only_one_apart_heeds_all(void **state) {
    (void)state;
    sigset_t term, before;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, &before);
    signal(SIGHUP, SIG_IGN);
    assert_string_equal(fate_of("kill -HUP $$; kill -TERM $$", false), "was ended by signal 15");
    assert_string_equal(fate_of("kill -HUP $$; kill -TERM $$", true), "was ended by signal 1");
    signal(SIGHUP, SIG_DFL);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void one_apart_ends_with_all_that_it_started(void **state) {
    (void)state;
    rl_child child;
    char byte = 0;
    int output = start_shell(&child, "(echo; sleep 20; echo) & wait", true);
    assert_int_equal(read(output, &byte, 1), 1);
    assert_false(rl_child_await(&child, rl_steady_us() + 1000));
    rl_child_end(&child);
    assert_int_equal(child.state, RL_CHILD_KILLED);
    assert_int_equal(read(output, &byte, 1), 0);
    close(output);
}

static void a_file_may_have_the_number_of_another(void **state) {
    (void)state;
    int input = dup(STDIN_FILENO), ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    assert_int_equal(dup3(ends[1], STDIN_FILENO, O_CLOEXEC), STDIN_FILENO);
    rl_child_options options = {(const char *[]){"echo", NULL},
                                .files = {RL_CHILD_NOTHING, STDIN_FILENO}, .file_count = 2};
    rl_child child;
    assert_int_equal(rl_child_start(&child, &options), 0);
    dup2(input, STDIN_FILENO);
    close(input);
    close(ends[1]);
    assert_int_equal(read(ends[0], &(char){0}, 1), 1);
    close(ends[0]);
    rl_child_end(&child);
}

static void a_missing_program_gives_no_child(void **state) {
    (void)state;
    rl_child child;
    rl_child_options options = {.words = (const char *[]){"/no/such/program", NULL}};
    assert_int_equal(rl_child_start(&child, &options), ENOENT);
    assert_int_equal(child.pid, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_says_how_each_ended),
        cmocka_unit_test(one_that_left_no_status_has_not_succeeded),
        cmocka_unit_test(no_signal_is_blocked_and_only_one_apart_heeds_all),
        cmocka_unit_test(one_apart_ends_with_all_that_it_started),
        cmocka_unit_test(a_file_may_have_the_number_of_another),
        cmocka_unit_test(a_missing_program_gives_no_child),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
