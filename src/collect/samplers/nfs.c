/* What applications have asked of each NFS file system, from /proc/self/mountstats. A mount there
 * is a line "device nas:/home mounted on /home with fstype nfs4 statvers=1.1", and its counters. */
#include "base/index.h"
#include "collect/sampler.h"

#include <string.h>

enum { CACHED_READ, CACHED_WRITTEN, DIRECT_READ, DIRECT_WRITTEN, SERVER_READ, SERVER_WRITTEN };
enum { BYTE_COUNTS = SERVER_WRITTEN + 1, OPEN_EVENT = 4 };
/* Of each kind of request. */
enum { REQUESTS, TOTAL_MS = 7, REQUEST_COUNTS };

static const struct {
    const char *key, *count, *duration;
} requests[] = {
    {"READ:", "reads", "read_us"},
    {"WRITE:", "writes", "write_us"},
    {"GETATTR:", "getattr", "getattr_us"},
    {"LOOKUP:", "lookup", "lookup_us"},
};

static bool take_keyed(uint64_t *out, size_t count, rl_slice text, const char *key) {
    rl_slice words = rl_keyed_words(text, key);
    return rl_take_counts(out, &words, count) == count;
}

/* The kernel writes a space in a path as \040. */
static rl_slice unescape(rl_arena *arena, rl_slice path) {
    char *plain = rl_copy(arena, path);
    size_t length = 0;
    for (rl_slice rest = path; rest.length; length++)
        if (rl_slice_strip_start(&rest, "\\040")) {
            plain[length] = ' ';
        } else {
            plain[length] = *rest.data++;
            rest.length--;
        }
    return (rl_slice){plain, length};
}

static void emit_mount(rl_probe *probe, rl_slice place, rl_slice text) {
    uint64_t bytes[BYTE_COUNTS], events[OPEN_EVENT + 1], counts[REQUEST_COUNTS];
    rl_emit_start(probe, "node_filesystem");
    rl_emit_tag(probe, "filesystem", unescape(&probe->scratch, place));
    if (take_keyed(bytes, BYTE_COUNTS, text, "bytes:")) {
        rl_emit_count(probe, "read_bytes", bytes[CACHED_READ] + bytes[DIRECT_READ]);
        rl_emit_count(probe, "written_bytes", bytes[CACHED_WRITTEN] + bytes[DIRECT_WRITTEN]);
        rl_emit_count(probe, "server_read_bytes", bytes[SERVER_READ]);
        rl_emit_count(probe, "server_written_bytes", bytes[SERVER_WRITTEN]);
    }
    if (take_keyed(events, OPEN_EVENT + 1, text, "events:"))
        rl_emit_count(probe, "open", events[OPEN_EVENT]);
    for (size_t i = 0; i < RL_COUNT_OF(requests); i++)
        if (take_keyed(counts, REQUEST_COUNTS, text, requests[i].key)) {
            rl_emit_count(probe, requests[i].count, counts[REQUESTS]);
            rl_emit_count(probe, requests[i].duration, counts[TOTAL_MS] * 1000);
        }
    rl_emit_end(probe);
}

static rl_slice word_at(rl_slice line, size_t index) {
    while (index--)
        rl_take_word(&line);
    return rl_take_word(&line);
}

static bool is_nfs(rl_slice type) {
    return rl_slice_is(type, "nfs") || rl_slice_is(type, "nfs4");
}

static bool is_new(rl_index *seen, rl_arena *arena, rl_slice name) {
    size_t count = seen->names.count;
    return rl_index_add(seen, arena, name) == count;
}

/* Mounts of one file system, such as home folders, each show the counters of all. Only mountinfo
 * tells them by their device, in lines like "36 35 0:52 / /home rw - nfs4 nas:/home rw". */
static rl_index find_repeats(rl_probe *probe) {
    static const char type[] = " - nfs";
    rl_index devices = {0}, places = {0}, repeats = {0};
    rl_slice text = rl_tree_text(probe, "/proc/self", "mountinfo");
    for (rl_slice line; rl_take_line(&line, &text);)
        if (memmem(line.data, line.length, type, strlen(type)) &&
            is_new(&places, &probe->scratch, word_at(line, 4)) &&
            !is_new(&devices, &probe->scratch, word_at(line, 2)))
            rl_index_add(&repeats, &probe->scratch, word_at(line, 4));
    return repeats;
}

static rl_slice take_mount(rl_slice *rest) {
    static const char next[] = "\ndevice ";
    const char *end = memmem(rest->data, rest->length, next, strlen(next));
    rl_slice mount = {rest->data, end ? (size_t)(end + 1 - rest->data) : rest->length};
    *rest = (rl_slice){rest->data + mount.length, rest->length - mount.length};
    return mount;
}

static rl_status sample(rl_probe *probe, rl_error *err) {
    rl_slice text;
    rl_status status = rl_tree_read(&text, probe, "/proc/self/mountstats", err);
    rl_index covered = {0}; /* mount points whose counters are given, there or under another */
    bool has_mounts = false;
    while (text.length) {
        rl_slice mount = take_mount(&text), heading = rl_slice_cut(&mount, '\n');
        if (!is_nfs(word_at(heading, 7)))
            continue;
        if (!has_mounts)
            covered = find_repeats(probe);
        has_mounts = true;
        if (is_new(&covered, &probe->scratch, word_at(heading, 4)))
            emit_mount(probe, word_at(heading, 4), mount);
    }
    if (status == RL_OK && !has_mounts)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "no NFS file system is mounted");
    return status;
}

const rl_sampler rl_sampler_nfs = {.name = "nfs", .sample = sample};
