#include "cli/stage/revising.h"

#include "cli/output.h"

#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file is replaced, so the lock is on its folder. A file system without locks goes without. */
static int lock_folder(rl_arena *arena, const char *path) {
    int folder = open(dirname(rl_copy(arena, rl_slice_of(path))), O_RDONLY | O_CLOEXEC);
    if (folder >= 0)
        flock(folder, LOCK_EX);
    return folder;
}

static rl_status read_if_any(rl_threshold_file **out, const rl_output *output, rl_error *err) {
    struct stat about;
    if (output->target && stat(output->target, &about) == 0 && about.st_size > 0)
        return rl_threshold_file_read(out, output->name, err);
    *out = rl_threshold_file_create();
    return RL_OK;
}

static rl_status write_file(rl_output *output, const rl_threshold_file *file, rl_error *err) {
    const char *text = NULL;
    rl_status status = rl_threshold_file_text(&text, output->arena, file, err);
    return status == RL_OK ? rl_output_fill(output, rl_slice_of(text), err) : status;
}

rl_status rl_cli_revise(const rl_invocation *call, const char *path, rl_reviser *revise,
                        void *context, rl_error *err) {
    rl_output output;
    rl_status status = rl_output_prepare_at(&output, call, path, err);
    if (status != RL_OK)
        return status;
    int lock = output.target && revise ? lock_folder(call->arena, output.target) : -1;
    rl_threshold_file *file = NULL;
    status = read_if_any(&file, &output, err);
    if (status == RL_OK && revise)
        status = revise(context, file, err);
    if (status == RL_OK && revise)
        status = write_file(&output, file, err);
    rl_threshold_file_destroy(file);
    if (lock >= 0)
        close(lock);
    return status;
}
