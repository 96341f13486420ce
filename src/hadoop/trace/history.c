/* A job's history file, which has Hadoop's own word on every attempt, for three or four requests.
 */
#include "format/jhist/history.h"

#include "base/calendar.h"
#include "hadoop/hdfs/hdfs.h"
#include "hadoop/records.h"
#include "hadoop/trace/job.h"
#include "hadoop/trace/members.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LARGEST_HISTORY = 512 << 20 };

/* Finding it */

/* Its name starts with the job's id and a dash, which sorts before all else that starts so. */
static rl_status find_in(const char **out, const rl_traced_job *job, rl_poller *poller,
                         const char *folder, rl_error *err) {
    rl_hdfs_entries entries;
    rl_status status = rl_hdfs_list(&entries, &(int64_t){0}, &poller->scratch, poller->hadoop,
                                    folder, job->id, err);
    RL_EACH (entry, entries) {
        rl_slice name = rl_slice_of(entry->name);
        if (status == RL_OK && rl_slice_strip_start(&name, job->id) &&
            rl_slice_strip_start(&name, "-") && rl_slice_strip_end(&name, ".jhist")) {
            *out = entry->path;
            return RL_OK;
        }
    }
    return status != RL_OK ? status
                           : rl_hadoop_fail(poller->hadoop, RL_HADOOP_NOT_FOUND, err,
                                            "%s has no history of the job", folder);
}

/* The master leaves it in the first. The history server moves it, by the date of its own zone. */
static rl_strings usual_folders(const rl_traced_job *job, rl_arena *arena, int64_t end_ms) {
    rl_slice root = rl_slice_of(job->staging ? job->staging : "");
    if (!job->user ||
        !rl_slice_strip_end(&root, rl_format(arena, "/%s/.staging/%s", job->user, job->id)))
        root = rl_slice_of(RL_USUAL_STAGING);
    const char *history = rl_format(arena, "%s/history", rl_copy(arena, root));
    rl_strings folders = {0};
    if (job->user)
        RL_PUSH(arena, &folders, rl_format(arena, "%s/done_intermediate/%s", history, job->user));
    unsigned long long thousands = strtoull(strrchr(job->id, '_') + 1, NULL, 10) / 1000;
    static const int offsets_s[] = {0, -RL_DAY_S / 2, RL_DAY_S * 14 / 24};
    for (size_t i = 0; end_ms && i < RL_COUNT_OF(offsets_s); i++) {
        struct tm day;
        gmtime_r(&(time_t){end_ms / 1000 + offsets_s[i]}, &day);
        rl_strings_add(arena, &folders,
                       rl_format(arena, "%s/done/%d/%02d/%02d/%06llu", history, day.tm_year + 1900,
                                 day.tm_mon + 1, day.tm_mday, thousands));
    }
    return folders;
}

static rl_status find(const char **out, const rl_traced_job *job, rl_poller *poller, int64_t end_ms,
                      rl_error *err) {
    rl_strings folders = usual_folders(job, &poller->scratch, end_ms);
    RL_EACH (folder, folders) {
        rl_status status = find_in(out, job, poller, *folder, err);
        if (status == RL_OK || rl_hadoop_outcome(poller->hadoop) != RL_HADOOP_NOT_FOUND)
            return status;
    }
    if (!poller->tracer->is_up[RL_HISTORY_SERVER])
        return rl_hadoop_fail(poller->hadoop, RL_HADOOP_NOT_FOUND, err,
                              "its history file is not in the usual folders");
    const char *folder = NULL;
    rl_status status =
        rl_job_folder(&folder, poller, rl_job_at_history_server(&poller->scratch, job), err);
    return status == RL_OK ? find_in(out, job, poller, folder, err) : status;
}

/* Taking it in */

static void take_task(rl_traced_job *job, rl_poller *poller, const rl_mr_task *told) {
    rl_traced_task *task = rl_job_task(job, told->id);
    if (!task)
        return;
    json_t *record = rl_tracer_get(poller->tracer, RL_BOARD_TASK, task->id);
    rl_member_text(record, "job", job->id);
    rl_member_text(record, "type", task->is_reduce ? "reduce" : "map");
    rl_member_text(record, "state", told->state);
    rl_member_time(record, "start", told->start_ms);
    rl_member_time(record, "end", told->end_ms);
    rl_member_text(record, "successful_attempt", told->successful_attempt);
    rl_member_text(record, "diagnostics", told->diagnostics);
    if (rl_equal(told->state, "SUCCEEDED"))
        rl_member_progress(record, "progress", 100);
    rl_task_add_split(record, task, job, poller);
    if (!task->is_reduce && told->split_hosts && !json_object_get(record, "split"))
        rl_member_set(record, "split", rl_split_record(told->split_hosts));
    rl_tracer_put(poller->tracer, RL_BOARD_TASK, task->id, record);
}

static void take_attempt(rl_traced_job *job, rl_poller *poller, const rl_mr_attempt *told) {
    static const char *const kept[] = {"progress", "status", "diagnostics", "counters", "rack"};
    rl_traced_task *task = told->task ? rl_job_task(job, told->task) : NULL;
    if (!task || !rl_job_attempt(job, task, told->id))
        return;
    json_t *record = rl_attempt_record(told);
    json_t *live = rl_tracer_get(poller->tracer, RL_BOARD_ATTEMPT, told->id);
    rl_member_text(record, "job", job->id);
    rl_member_text(record, "diagnostics", told->diagnostics);
    for (size_t i = 0; i < RL_COUNT_OF(kept); i++)
        if (!json_object_get(record, kept[i]))
            rl_member_set(record, kept[i], json_incref(json_object_get(live, kept[i])));
    json_decref(live);
    if (rl_equal(told->state, "SUCCEEDED"))
        rl_member_progress(record, "progress", 100);
    rl_member_flag(record, "exact", told->knows_speculation);
    rl_tracer_put(poller->tracer, RL_BOARD_ATTEMPT, told->id, record);
}

static json_t *job_members(const rl_jhist *history) {
    static const char *const names[2][2] = {{"maps_done", "map_progress"},
                                            {"reduces_done", "reduce_progress"}};
    int64_t done[2] = {0}, all[2] = {history->job.maps, history->job.reduces};
    RL_EACH (task, history->tasks)
        done[task->is_reduce] += rl_equal(task->state, "SUCCEEDED");
    json_t *members = rl_job_record(&history->job);
    for (size_t i = 0; i < 2 && json_object_get(members, "maps"); i++) {
        rl_member_count(members, names[i][0], done[i]);
        if (all[i] > 0)
            rl_member_progress(members, names[i][1], 100 * (double)done[i] / (double)all[i]);
    }
    if (!rl_is_final_state(history->job.state))
        json_object_del(members, "state");
    return members;
}

rl_status rl_job_read_history(rl_traced_job *job, rl_poller *poller, int64_t end_ms,
                              rl_error *err) {
    const char *path = NULL;
    rl_slice bytes;
    rl_status status = find(&path, job, poller, end_ms, err);
    if (status == RL_OK)
        status = rl_staged_file(&bytes, poller, path, LARGEST_HISTORY, err);
    if (status != RL_OK)
        return status;
    const rl_jhist *history = NULL;
    rl_error fault;
    if (rl_jhist_parse(&history, &poller->scratch, bytes, &fault) != RL_OK)
        return rl_hadoop_fail(poller->hadoop, RL_HADOOP_REFUSED, err, "%s: %s", path,
                              fault.message);
    if (history->is_cut || !rl_equal(history->job.id, job->id))
        return rl_hadoop_fail(poller->hadoop, RL_HADOOP_REFUSED, err,
                              "%s is cut short, or is of another job", path);
    RL_EACH (task, history->tasks)
        take_task(job, poller, task);
    RL_EACH (attempt, history->attempts)
        take_attempt(job, poller, attempt);
    rl_job_amend(job, poller, job_members(history));
    return RL_OK;
}
