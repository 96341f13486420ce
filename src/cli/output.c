#include "cli/output.h"

#include "base/folder.h"
#include "cli/saving.h"
#include "cli/signals.h"
#include "render/printer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static rl_status cannot_write(const rl_output *output, int error, rl_error *err) {
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot write '%s': %s",
                   output->name ? output->name : "stdout", strerror(error));
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Ends with a slash. */
static const char *folder_of(rl_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? rl_copy(arena, (rl_slice){path, (size_t)(slash - path) + 1}) : "./";
}

/* The file that `path` leads to, which need not exist yet. NULL if it leads to an open descriptor,
 * as /dev/stderr does: whoever opened that file expects it to stay the same file. */
static const char *follow_links(rl_arena *arena, const char *path) {
    for (int i = 0; i < MOST_LINKS; i++) {
        if (starts_with(path, "/dev/fd/") || starts_with(path, "/proc/"))
            return NULL;
        char link[PATH_MAX];
        ssize_t length = readlink(path, link, sizeof link);
        if (length < 0)
            break;
        path = rl_format(arena, "%s%.*s", link[0] == '/' ? "" : folder_of(arena, path), (int)length,
                         link);
    }
    return path;
}

rl_status rl_output_prepare(rl_output *out, const rl_invocation *call, rl_error *err) {
    *out = (rl_output){.arena = call->arena};
    if (!call->output || rl_equal(call->output, "-") || rl_equal(call->output, "/dev/stdout"))
        return RL_OK;
    out->name = call->output;
    if (rl_saving_refuse_as_file(call, err) != RL_OK)
        return RL_ERR_USAGE;

    struct stat info;
    bool exists = stat(out->name, &info) == 0;
    if (exists ? access(out->name, W_OK) != 0 : errno != ENOENT)
        return cannot_write(out, errno, err);
    if (exists && !S_ISREG(info.st_mode))
        return S_ISDIR(info.st_mode) ? cannot_write(out, EISDIR, err) : RL_OK;
    out->target = follow_links(out->arena, out->name);
    if (out->target && access(folder_of(out->arena, out->target), W_OK | X_OK) != 0)
        return cannot_write(out, errno, err);
    return RL_OK;
}

rl_status rl_output_prepare_at(rl_output *out, const rl_invocation *call, const char *path,
                               rl_error *err) {
    rl_invocation writing = *call;
    writing.output = path;
    return rl_output_prepare(out, &writing, err);
}

static rl_status create_temporary(FILE **out, rl_output *output, const char *folder,
                                  rl_error *err) {
    char *path = rl_format(output->arena, "%s.racklens-XXXXXX", folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot create a file in '%s': %s", folder,
                       strerror(errno));
    rl_signals_guard_file(path);
    output->temporary = path;
    *out = fdopen(descriptor, "w");
    if (*out)
        return RL_OK;
    close(descriptor);
    return cannot_write(output, ENOMEM, err);
}

rl_status rl_output_open(rl_output *output, rl_error *err) {
    if (output->target)
        return create_temporary(&output->file, output, folder_of(output->arena, output->target),
                                err);
    output->file = output->name ? fopen(output->name, "ae") : stdout;
    return output->file ? RL_OK : cannot_write(output, errno, err);
}

rl_status rl_output_fill(rl_output *output, rl_slice bytes, rl_error *err) {
    rl_status status = rl_output_open(output, err);
    if (status == RL_OK && fwrite(bytes.data, 1, bytes.length, output->file) != bytes.length)
        status = cannot_write(output, errno, err);
    return rl_output_finish(output, status, err);
}

static rl_status copy_temporary(rl_output *output, rl_error *err) {
    FILE *file = fopen(output->temporary, "re");
    if (!file)
        return cannot_write(output, errno, err);
    rl_printer printer = {.file = output->file};
    char block[BUFSIZ];
    size_t length = 0;
    while (!printer.error && !rl_signals_stop() && (length = fread(block, 1, sizeof block, file)))
        rl_print_slice(&printer, (rl_slice){block, length});
    rl_status status =
        ferror(file) ? cannot_write(output, EIO, err) : rl_printer_flush(&printer, err);
    fclose(file);
    return status;
}

rl_status rl_output_by_name(rl_output *output, rl_status (*write)(void *, const char *, rl_error *),
                            void *context, rl_error *err) {
    if (output->target)
        return write(context, output->temporary, err);

    const char *folder = rl_format(output->arena, "%s/", rl_temporary_place());
    FILE *staging = NULL;
    rl_status status = create_temporary(&staging, output, folder, err);
    if (status != RL_OK)
        return status;
    fclose(staging);
    status = write(context, output->temporary, err);
    return status == RL_OK ? copy_temporary(output, err) : status;
}

/* Gives the new file what writing in place would have: the old one's mode and, as far as we may,
 * its owner and group. */
static bool take_permissions(int descriptor, const char *target) {
    struct stat old;
    if (stat(target, &old) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        return fchmod(descriptor, 0666 & ~mask) == 0;
    }
    bool keeps_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                       fchown(descriptor, (uid_t)-1, old.st_gid) == 0;
    return fchmod(descriptor, old.st_mode & (keeps_group ? 0777 : 0707)) == 0;
}

/* Opens the temporary afresh, since a writer that was given its name may have replaced it. */
static rl_status put_in_place(rl_output *output, rl_error *err) {
    int descriptor = open(output->temporary, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return cannot_write(output, errno, err);
    take_permissions(descriptor, output->target); /* some file systems have none to take */
    int error = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
    close(descriptor);
    if (!error && rl_signals_stop())
        error = EINTR;
    if (!error && rename(output->temporary, output->target) != 0)
        error = errno;
    if (error)
        return cannot_write(output, error, err);
    output->temporary = NULL;
    return RL_OK;
}

rl_status rl_output_finish(rl_output *output, rl_status status, rl_error *err) {
    if (output->file && (output->name ? fclose : fflush)(output->file) != 0 && status == RL_OK)
        status = cannot_write(output, errno, err);
    output->file = NULL;
    if (status == RL_OK && output->target && output->temporary)
        status = put_in_place(output, err);
    if (output->temporary)
        unlink(output->temporary);
    rl_signals_guard_file(NULL);
    return status == RL_ERR_SYSTEM && !output->target && rl_signals_pipe_closed() ? RL_OK : status;
}

rl_status rl_stdout_finish(rl_status status, rl_error *err) {
    return rl_output_finish(&(rl_output){.file = stdout}, status, err);
}
