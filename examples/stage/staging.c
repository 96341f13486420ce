#include "staging.h"

static rl_stage_box own_box(const flame *f) {
    return (rl_stage_box){.start = {0, 0, f->first}, .count = {f->side, f->side, f->planes}};
}

static size_t own_size(const flame *f) {
    return (size_t)f->points * sizeof(double);
}

staging staging_open(const flame *f, const char *socket, subset fields, int64_t last_version) {
    staging s = {.fields = fields, .alarms = zeros(last_version + 1, sizeof *s.alarms)};
    int64_t shape[] = {f->side, f->side, f->side};
    rl_error err;
    need(rl_stage_open(&s.stage, socket, &err), &err);
    for (int i = fields.first; i < fields.end; i++)
        need(rl_stage_define(s.stage, field_names[i], RL_STAGE_DOUBLE, 3, shape, &err), &err);
    return s;
}

void staging_close(staging *s) {
    rl_stage_close(s->stage);
    free(s->alarms);
}

void staging_put(staging *s, const flame *f, int64_t version) {
    rl_stage_box box = own_box(f);
    rl_error err;
    for (int i = s->fields.first; i < s->fields.end; i++)
        need(rl_stage_put(s->stage, field_names[i], version, RL_STAGE_DOUBLE, &box, f->fields[i],
                          own_size(f), PATIENCE_MS, &err),
             &err);
    s->put = version;
}

/* A flip does not strike twice alike. So a value that was worked out again, and came out the same
 * to the last bit, is what the equations give. */
static bool is_repeated(const rl_stage_verdict *now, const rl_stage_verdict *before) {
    return before->state == RL_STAGE_SUSPECT && isfinite(now->value) &&
           now->value == before->value && memcmp(now->at, before->at, sizeof now->at) == 0;
}

static rl_stage_state hear_field(staging *s, const flame *f, int field, int64_t version,
                                 int timeout_ms) {
    const char *name = field_names[field];
    rl_stage_verdict verdict;
    rl_error err;
    need(rl_stage_await(&verdict, s->stage, name, version, timeout_ms, &err), &err);
    if (verdict.state == RL_STAGE_PENDING && timeout_ms > 0)
        die("no verdict came on version %ld of %s", (long)version, name);
    if (verdict.state != RL_STAGE_SUSPECT)
        return verdict.state;

    if (is_repeated(&verdict, &s->alarms[version][field])) {
        flame_say(f, "the alarm on version %ld of %s was false", (long)version, name);
        need(rl_stage_accept(s->stage, name, version, &err), &err);
        return RL_STAGE_CLEAN;
    }
    s->alarms[version][field] = verdict;
    flame_say(f, "alarm on version %ld of %s at %ld,%ld,%ld: %s scores %.3g, over %.3g",
              (long)version, name, (long)verdict.at[0], (long)verdict.at[1], (long)verdict.at[2],
              verdict.detector, verdict.score, verdict.limit);
    return RL_STAGE_SUSPECT;
}

static rl_stage_state hear_version(staging *s, const flame *f, int64_t version, int timeout_ms) {
    rl_stage_state state = RL_STAGE_CLEAN;
    for (int i = s->fields.first; i < s->fields.end && state != RL_STAGE_PENDING; i++) {
        rl_stage_state own = hear_field(s, f, i, version, timeout_ms);
        if (state == RL_STAGE_CLEAN)
            state = own;
    }
    return state;
}

/* One rank listens for all, so that they act on the same news at the same step. */
bool staging_hear(staging *s, const flame *f, int64_t awaited) {
    int state = RL_STAGE_CLEAN;
    while (state == RL_STAGE_CLEAN && s->clean < s->put) {
        int64_t version = s->clean + 1;
        if (f->rank == 0)
            state = (int)hear_version(s, f, version, version <= awaited ? PATIENCE_MS : 0);
        MPI_Request news;
        MPI_Ibcast(&state, 1, MPI_INT, 0, MPI_COMM_WORLD, &news);
        yield_until_done(news);
        MPI_Wait(&news, MPI_STATUS_IGNORE);
        s->clean += state == RL_STAGE_CLEAN;
    }
    return state != RL_STAGE_SUSPECT;
}

bool staging_get(const staging *s, flame *f, int64_t version) {
    rl_stage_box box = own_box(f);
    int has_own = s->fields.end - s->fields.first == FIELDS, has_all;
    for (int i = 0; i < FIELDS && has_own; i++)
        has_own = rl_stage_get(f->fields[i], own_size(f), s->stage, field_names[i], version,
                               RL_STAGE_DOUBLE, &box, 0, 0, NULL) == RL_OK;
    MPI_Allreduce(&has_own, &has_all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return has_all;
}

void staging_roll_back(staging *s, const flame *f, int64_t version) {
    rl_error err;
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = s->fields.first; i < s->fields.end && f->rank == 0; i++)
        need(rl_stage_roll_back(s->stage, field_names[i], version, &err), &err);
    MPI_Barrier(MPI_COMM_WORLD);
    s->put = s->clean = version;
}
