/* Asking Slurm for the jobs that have been waiting or running since it was last asked. */
#include "import/internal.h"
#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Slurm's database hears of a job some time after the fact, and is slow to give many days at once.
 */
enum { OVERLAP_S = 15 * 60, FIRST_POLL_DAYS = 30, DAYS_PER_POLL = 7 };
enum { LONGEST_POLL_S = 15 * 60, WAIT_US = 10000 };

/* The name comes last, since it may hold the delimiter. */
static const char fields[] = "--format=JobID,User,Account,Partition,QOS,State,Submit,Start,End,"
                             "Timelimit,NodeList,AllocCPUS,ReqMem,AllocTRES,MaxRSS,TotalCPU,"
                             "ConsumedEnergyRaw,JobName";

static char *time_option(rl_arena *arena, const char *name, int64_t time_us) {
    char text[RL_TIME_TEXT_SIZE];
    return rl_format(arena, "--%s=%.19s", name, rl_time_format(text, time_us, NULL));
}

static char **environment(rl_arena *arena) {
    rl_strings variables = {0};
    for (char **each = environ; *each; each++)
        if (strncmp(*each, "TZ=", 3) != 0 && strncmp(*each, "SLURM_TIME_FORMAT=", 18) != 0)
            RL_PUSH(arena, &variables, *each);
    RL_PUSH(arena, &variables, "TZ=UTC0");
    RL_PUSH(arena, &variables, NULL);
    return (char **)variables.items;
}

static rl_status await(const rl_import *import, pid_t child, rl_error *err) {
    int ending = 0;
    rl_status status = RL_OK;
    for (int64_t waited_us = 0; waitpid(child, &ending, WNOHANG) == 0; waited_us += WAIT_US) {
        if (status == RL_OK && waited_us > LONGEST_POLL_S * RL_SECOND_US)
            status =
                rl_fail(err, RL_ERR_SYSTEM, NULL, "sacct gave no answer in %d s", LONGEST_POLL_S);
        if (status != RL_OK || (status = rl_import_announce(import, err)) != RL_OK)
            kill(child, SIGKILL);
        usleep(WAIT_US);
    }
    if (status == RL_OK && ending)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "sacct failed with status %d",
                       WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending));
    return status;
}

static rl_status run_sacct(rl_import *import, int output, int64_t from_us, int64_t to_us,
                           rl_error *err) {
    rl_arena *arena = &import->round_arena;
    char *words[] = {"sacct",
                     "--allusers",
                     "--duplicates",
                     "--parsable2",
                     time_option(arena, "starttime", from_us),
                     time_option(arena, "endtime", to_us),
                     (char *)fields,
                     NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child = 0;
    errno = posix_spawnp(&child, words[0], &actions, NULL, words, environment(arena));
    rl_status status = errno ? rl_fail_on_file(err, "run", words[0]) : await(import, child, err);
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

static rl_status load_output(rl_import *import, const char *path, rl_error *err) {
    rl_arena *arena = &import->round_arena;
    rl_catalog *catalog = NULL;
    const char *yaml = rl_format(
        arena, "datasets: {" RL_SACCT_TABLE ": {path: %s, format: sacct, on_error: skip}}", path);
    rl_status status = rl_catalog_open_text(&catalog, "sacct", yaml, err);
    if (status == RL_OK) {
        rl_family family = {RL_SACCT_TABLE, catalog->datasets.items[0],
                            .members = catalog->datasets};
        rl_pass pass = {&family, .path = path};
        status = rl_import_rows(&pass, import, err);
        RL_EACH (tally, pass.tallies)
            rl_tallies_add(arena, &import->tallies, (rl_tally){tally->what, "sacct", tally->count});
    }
    rl_catalog_destroy(catalog);
    if (status != RL_OK && (rl_equal(err->file, path) || rl_equal(err->file, "sacct"))) {
        err->file[0] = '\0';
        rl_error_locate(err, &(rl_location){.file = "the output of sacct"});
    }
    return status;
}

static rl_status poll_between(rl_import *import, int64_t from_us, int64_t to_us, rl_error *err) {
    const char *path = NULL;
    int output = rl_memory_file(&path, &import->round_arena, err);
    if (output < 0)
        return RL_ERR_SYSTEM;
    import->current->sources_read = 1;
    rl_status status = run_sacct(import, output, from_us, to_us, err);
    if (status == RL_OK && lseek(output, 0, SEEK_END) > 0)
        status = load_output(import, path, err);
    close(output);
    return status;
}

rl_status rl_import_sacct(rl_import *import, rl_error *err) {
    rl_arena *arena = &import->round_arena;
    rl_store *store = import->options->store;
    const char *mark = NULL;
    rl_status status = rl_store_mark(&mark, arena, store, RL_SACCT_TABLE, "sacct", err);
    int64_t now_us = rl_time_now();
    int64_t from_us = import->sacct_from_us ? import->sacct_from_us
                      : mark                ? strtoll(mark, NULL, 10) - OVERLAP_S * RL_SECOND_US
                                            : now_us - FIRST_POLL_DAYS * RL_DAY_US;
    for (int64_t to_us = 0; status == RL_OK && from_us < now_us; from_us = to_us) {
        to_us = now_us - from_us > DAYS_PER_POLL * RL_DAY_US ? from_us + DAYS_PER_POLL * RL_DAY_US
                                                             : now_us;
        status = poll_between(import, from_us, to_us, err);
        if (status == RL_OK)
            status = rl_store_set_mark(store, RL_SACCT_TABLE, "sacct",
                                       rl_format(arena, "%" PRId64, to_us), err);
        import->sacct_from_us = status == RL_OK ? 0 : import->sacct_from_us;
    }
    return status;
}
