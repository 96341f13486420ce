/* Asking Slurm for the jobs that have been waiting or running since it was last asked. */
#include "base/child.h"
#include "import/internal.h"
#include "store/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Slurm's database hears of a job some time after the fact, and is slow to give many days at once.
 */
enum { OVERLAP_S = 15 * 60, FIRST_POLL_DAYS = 30, DAYS_PER_POLL = 7 };
enum { LONGEST_POLL_S = 15 * 60, WAIT_US = 10000 };

/* After the id. The name comes last, since it may hold the delimiter. */
static const char fields[] = "User,Account,Partition,QOS,State,Submit,Start,End,"
                             "Timelimit,NodeList,AllocCPUS,ReqMem,AllocTRES,MaxRSS,TotalCPU,"
                             "ConsumedEnergyRaw,JobName";

static char *time_option(rl_arena *arena, const char *name, int64_t time_us) {
    char text[RL_TIME_TEXT_SIZE];
    return rl_format(arena, "--%s=%.19s", name, rl_time_format(text, time_us, NULL));
}

static const char *const *environment(rl_arena *arena) {
    rl_strings variables =
        rl_environment_without(arena, (const char *[]){"TZ=*", "SLURM_TIME_FORMAT=*", NULL});
    RL_PUSH(arena, &variables, "TZ=UTC0");
    RL_PUSH(arena, &variables, NULL);
    return variables.items;
}

static rl_status await(const rl_import *import, rl_child *sacct, rl_error *err) {
    int64_t deadline_us = rl_steady_us() + LONGEST_POLL_S * RL_SECOND_US;
    rl_status status = RL_OK;
    while (status == RL_OK && !rl_child_await(sacct, rl_steady_us() + WAIT_US))
        if (rl_steady_us() < deadline_us)
            status = rl_import_announce(import, err);
        else
            status =
                rl_fail(err, RL_ERR_SYSTEM, NULL, "sacct gave no answer in %d s", LONGEST_POLL_S);
    rl_child_end(sacct);
    char fate[RL_CHILD_FATE_SIZE];
    if (status == RL_OK && !rl_child_has_succeeded(sacct))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "sacct %s", rl_child_fate(fate, sacct));
    return status;
}

static rl_status run_sacct(rl_import *import, int output, int64_t from_us, int64_t to_us,
                           rl_error *err) {
    rl_arena *arena = &import->round_arena;
    const char *words[] = {"sacct",
                           "--allusers",
                           "--duplicates",
                           "--parsable2",
                           time_option(arena, "starttime", from_us),
                           time_option(arena, "endtime", to_us),
                           rl_format(arena, "--format=%s,%s", import->sacct_id, fields),
                           NULL};
    rl_child sacct;
    errno = rl_child_start(&sacct, &(rl_child_options){words, environment(arena),
                                                       .files = {RL_CHILD_NOTHING, output},
                                                       .file_count = 2});
    return errno ? rl_fail_on_file(err, "run", words[0]) : await(import, &sacct, err);
}

/* An array's waiting tasks are one record, such as 7_[4-9], whose name changes as they start. No
 * later record would replace it, so in a store it would wait for ever. */
static bool is_waiting_array(const rl_mapping *mapping, const rl_stored_value *values) {
    bool is_range = false, is_waiting = false;
    for (size_t i = 0; i < mapping->fields.count; i++) {
        const char *name = mapping->fields.items[i].field.name;
        if (values[i].type != RL_STORED_TEXT)
            continue;
        rl_slice text = values[i].text;
        is_range |= rl_equal(name, "job") && memchr(text.data, '[', text.length);
        is_waiting |= rl_equal(name, "job_state") && rl_slice_is(text, "PENDING");
    }
    return is_range && is_waiting;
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
        rl_pass pass = {&family, .path = path, .skips = is_waiting_array};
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

/* A table keeps to one kind of id, or an array's tasks would be in it twice. */
static rl_status choose_id(rl_import *import, rl_error *err) {
    rl_arena *arena = &import->round_arena;
    rl_store *store = import->options->store;
    const char *kept = NULL;
    const rl_store_table *table = NULL;
    rl_status status = rl_store_mark(&kept, arena, store, RL_SACCT_TABLE, "sacct id", err);
    import->sacct_id = kept || import->options->has_raw_ids ? "JobIDRaw" : "JobID";
    if (status != RL_OK || kept || !import->options->has_raw_ids)
        return status;
    status = rl_store_describe(&table, arena, store, RL_SACCT_TABLE, err);
    if (status != RL_OK)
        return status;
    if (!table)
        return rl_store_set_mark(store, RL_SACCT_TABLE, "sacct id", import->sacct_id, err);
    rl_error_set(err, RL_ERR_INPUT, NULL, "the table '%s' was begun without --raw-ids",
                 table->name);
    rl_error_hint(err, "remove it with 'racklens store drop %s', and import it again", table->name);
    return RL_ERR_INPUT;
}

rl_status rl_import_sacct(rl_import *import, rl_error *err) {
    rl_arena *arena = &import->round_arena;
    rl_store *store = import->options->store;
    const char *mark = NULL;
    rl_status status = choose_id(import, err);
    if (status == RL_OK)
        status = rl_store_mark(&mark, arena, store, RL_SACCT_TABLE, "sacct", err);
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
