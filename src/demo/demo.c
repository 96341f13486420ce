/* Puts the simulation in a folder without harming anything that was there. */
#include "demo/demo.h"

#include "base/text.h"
#include "demo/writers.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef void writer(rl_sim_file *file);

/* The mark goes first, so that a demo that was interrupted can be run again. */
static const struct {
    const char *name;
    writer *write;
} files[] = {
    {RL_SIM_PLANTED_FILE, rl_sim_write_planted},
    {"README.txt", rl_sim_write_readme},
    {"jobs.csv", rl_sim_write_jobs},
    {"layout.csv", rl_sim_write_layout},
    {"rack_sensors.csv", rl_sim_write_rack_sensors},
    {"bmc.csv", rl_sim_write_bmc},
    {"cpus.csv", rl_sim_write_cpus},
    {"cpu_counters.csv", rl_sim_write_cpu_counters},
    {"memory_counters.jsonl", rl_sim_write_memory_counters},
    {"roles.csv", rl_sim_write_roles},
    {"hosts.csv", rl_sim_write_hosts},
    {"lustre.csv", rl_sim_write_lustre},
    {"gpus.csv", rl_sim_write_gpus},
    {"faults.csv", rl_sim_write_faults},
    {RL_DEMO_CATALOG, rl_sim_write_catalog},
};

static rl_status system_failure(rl_error *err, const char *action, const char *path) {
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot %s '%s': %s", action, path, strerror(errno));
}

static rl_status make_folder(rl_arena *arena, const char *folder, rl_error *err) {
    size_t length = strlen(folder);
    for (size_t end = 1; end <= length; end++) {
        if (end < length && folder[end] != '/')
            continue;
        const char *path = rl_copy(arena, (rl_slice){folder, end});
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return system_failure(err, "create the folder", path);
    }
    return RL_OK;
}

static bool is_earlier_demo(rl_arena *arena, const char *folder) {
    FILE *stream = fopen(rl_format(arena, "%s/" RL_SIM_PLANTED_FILE, folder), "r");
    if (!stream)
        return false;
    char start[sizeof RL_SIM_MARK - 1];
    bool marked =
        fread(start, sizeof start, 1, stream) == 1 && memcmp(start, RL_SIM_MARK, sizeof start) == 0;
    fclose(stream);
    return marked;
}

static rl_status check_folder(rl_arena *arena, const char *folder, rl_error *err) {
    DIR *listing = opendir(folder);
    if (!listing)
        return system_failure(err, "open the folder", folder);
    const struct dirent *entry = readdir(listing);
    while (entry && (rl_equal(entry->d_name, ".") || rl_equal(entry->d_name, "..")))
        entry = readdir(listing);
    bool empty = !entry;
    closedir(listing);
    if (empty || is_earlier_demo(arena, folder))
        return RL_OK;

    rl_error_set(err, RL_ERR_INPUT, NULL, "'%s' holds files and is not an earlier demo", folder);
    rl_error_hint(err, "name a new or empty folder");
    return RL_ERR_INPUT;
}

/* An old file is replaced, not rewritten, since it may be a link to a file elsewhere. */
static rl_status write_file(const char *path, writer *write_contents, rl_sim_file file,
                            rl_error *err) {
    if (unlink(path) != 0 && errno != ENOENT)
        return system_failure(err, "replace", path);
    file.stream = fopen(path, "wx");
    if (!file.stream)
        return system_failure(err, "create", path);
    write_contents(&file);
    bool failed = ferror(file.stream) != 0;
    if (fclose(file.stream) != 0 || failed)
        return system_failure(err, "write", path);
    return RL_OK;
}

static rl_status write_files(rl_arena *arena, const char *folder, uint64_t seed, rl_error *err) {
    const rl_sim_centre *centre = rl_sim_centre_create(arena, seed);
    rl_random seeds = {seed};
    rl_status status = RL_OK;
    for (size_t i = 0; i < RL_COUNT_OF(files) && status == RL_OK; i++) {
        rl_sim_file file = {.centre = centre, .random = {rl_random_bits(&seeds)}};
        const char *path = rl_format(arena, "%s/%s", folder, files[i].name);
        status = write_file(path, files[i].write, file, err);
    }
    return status;
}

rl_status rl_demo_write(const char *folder, uint64_t seed, rl_error *err) {
    rl_arena arena = {0};
    rl_status status = make_folder(&arena, folder, err);
    if (status == RL_OK)
        status = check_folder(&arena, folder, err);
    if (status == RL_OK)
        status = write_files(&arena, folder, seed, err);
    rl_arena_release(&arena);
    return status;
}
