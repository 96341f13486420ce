#include "adios/inspector.h"
#include "adios/tasks.h"
#include "adios/tell.h"
#include "base/time.h"

#include <inttypes.h>

/* How often a relay that waits for a step looks up, to see whether it should stop. */
#define GLANCE_S 0.2F

typedef struct relay {
    const rl_orders *orders;
    rl_ranks *ranks;
    const atomic_bool *stop;
    rl_rank_checker inspector;
    rl_adios_stream from, to, quarantine;
    int64_t next_step;
    bool has_skipped;
} relay;

/* The source comes first, so that a mistake in its name overwrites nothing. */
static rl_status open_streams(relay *r, adios2_adios *adios, rl_error *err) {
    const struct {
        rl_adios_stream *stream;
        const char *role;
        const rl_stream_orders *orders;
        adios2_mode mode;
    } streams[] = {
        {&r->from, "racklens-from", &r->orders->from, adios2_mode_read},
        {&r->to, "racklens-to", &r->orders->to, adios2_mode_write},
        {&r->quarantine, "racklens-quarantine", &r->orders->quarantine, adios2_mode_write},
    };
    rl_status status = RL_OK;
    for (size_t i = 0; status == RL_OK && i < RL_COUNT_OF(streams) && streams[i].orders->name;
         i++) {
        status = rl_adios_stream_open(streams[i].stream, adios2_declare_io(adios, streams[i].role),
                                      streams[i].orders, streams[i].mode,
                                      r->orders->open_timeout_us, err);
        status = rl_ranks_agree(r->ranks, status, err);
    }
    return status;
}

static rl_status begin_reading(adios2_step_status *out, const relay *r, rl_error *err) {
    rl_tell_doing(r->orders->timeout_us, "waiting for step %" PRId64 " of %s", r->next_step,
                  r->from.name);
    if (adios2_begin_step(r->from.engine, adios2_step_mode_read, GLANCE_S, out))
        return rl_fail(err, RL_ERR_INPUT, NULL, "cannot read step %" PRId64 " of %s", r->next_step,
                       r->from.name);
    if (*out == adios2_step_status_other_error)
        return rl_fail(err, RL_ERR_INPUT, NULL, "lost the writer of %s before step %" PRId64,
                       r->from.name, r->next_step);
    return RL_OK;
}

static rl_status await_step(bool *has_come, relay *r, rl_error *err) {
    int64_t deadline_us = rl_steady_us() + r->orders->timeout_us;
    adios2_step_status outcome = adios2_step_status_not_ready;
    rl_status status = RL_OK;
    while (status == RL_OK && outcome == adios2_step_status_not_ready &&
           !rl_ranks_any(r->ranks, *r->stop)) {
        char timeout[RL_TIME_TEXT_SIZE];
        status = begin_reading(&outcome, r, err);
        if (status == RL_OK && outcome == adios2_step_status_not_ready && r->ranks->self == 0 &&
            rl_steady_us() >= deadline_us) {
            status = rl_fail(
                err, RL_ERR_TIMEOUT, NULL, "gave up after %s of waiting for step %" PRId64 " of %s",
                rl_duration_format(timeout, r->orders->timeout_us), r->next_step, r->from.name);
            rl_error_hint(err, "its writer has died, or needs a longer --timeout");
        }
        status = rl_ranks_agree(r->ranks, status, err);
    }
    *has_come = outcome == adios2_step_status_ok;
    return status;
}

static rl_status allow_loss(relay *r, rl_adios_step *step, rl_error *err) {
    if (!step->unreadable.count || r->has_skipped)
        return RL_OK;
    const char *lost = rl_join_words(&step->arena, step->unreadable, "and");
    if (!r->orders->skips_unreadable) {
        rl_error_set(err, RL_ERR_INPUT, NULL,
                     "cannot pass on %s in %s: ADIOS2 does not let C read structs, or local values "
                     "that are strings",
                     lost, r->from.name);
        rl_error_hint(err, "--skip-unreadable passes on all the rest");
        return RL_ERR_INPUT;
    }
    if (r->ranks->self == 0)
        rl_tell_warning("leaving out %s, which ADIOS2 does not let C read", lost);
    r->has_skipped = true;
    return RL_OK;
}

/* Ending the step at once frees the writer's copy of it. */
static rl_status take_step(rl_adios_step *out, relay *r, rl_error *err) {
    rl_tell_doing(r->orders->timeout_us, "reading step %" PRId64 " of %s", r->next_step,
                  r->from.name);
    rl_status status = rl_adios_step_read(out, &r->from, r->ranks, NULL, err);
    status = rl_ranks_agree(r->ranks, status == RL_OK ? allow_loss(r, out, err) : status, err);
    if (status == RL_OK && adios2_end_step(r->from.engine))
        status = rl_fail(err, RL_ERR_INPUT, NULL, "cannot read step %" PRId64 " of %s", out->number,
                         r->from.name);
    r->next_step = out->number + 1;
    return rl_ranks_agree(r->ranks, status, err);
}

static rl_status give_step(relay *r, rl_adios_stream *stream, const rl_adios_step *step,
                           rl_error *err) {
    rl_tell_doing(r->orders->timeout_us, "writing step %" PRId64 " to %s", step->number,
                  stream->name);
    rl_status status = rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot write step %" PRId64 " to %s",
                               step->number, stream->name);
    adios2_step_status outcome;
    if (!adios2_begin_step(stream->engine, adios2_step_mode_append, -1, &outcome) &&
        outcome == adios2_step_status_ok)
        status = rl_adios_step_write(stream, step, r->ranks, err);
    status = rl_ranks_agree(r->ranks, status, err);
    if (status == RL_OK)
        status =
            rl_ranks_agree(r->ranks, adios2_end_step(stream->engine) ? RL_ERR_SYSTEM : RL_OK, err);
    if (status != RL_OK)
        stream->engine = NULL; /* closing it would send half a step */
    return status;
}

static rl_status relay_step(relay *r, rl_error *err) {
    rl_adios_step step;
    bool is_suspect = false;
    rl_status status = take_step(&step, r, err);
    if (status == RL_OK) {
        rl_tell_doing(r->orders->timeout_us, "checking step %" PRId64, step.number);
        status = rl_rank_checker_judge(&is_suspect, &r->inspector, &step, err);
    }
    rl_adios_stream *outlet = is_suspect ? &r->quarantine : &r->to;
    if (status == RL_OK && is_suspect)
        rl_adios_step_label(&step, r->ranks, "racklens/step");
    if (status == RL_OK && outlet->engine)
        status = give_step(r, outlet, &step, err);
    if (status == RL_OK && r->ranks->self == 0)
        rl_tell_news(
            (rl_news){.kind = is_suspect ? RL_NEWS_WITHHELD : RL_NEWS_PASSED, .step = step.number},
            NULL);
    rl_adios_step_release(&step);
    return status;
}

/* After a failure too, so that the steps which were passed still reach their reader. */
static rl_status close_streams(relay *r, rl_error *err) {
    rl_adios_stream *streams[] = {&r->quarantine, &r->to, &r->from};
    rl_status status = RL_OK;
    for (size_t i = 0; i < RL_COUNT_OF(streams); i++)
        status = rl_ranks_agree(r->ranks,
                                rl_adios_stream_close(streams[i], r->orders->timeout_us, err), err);
    return status;
}

rl_status rl_adios_relay(adios2_adios *adios, rl_ranks *ranks, const rl_orders *orders,
                         const atomic_bool *stop, rl_error *err) {
    relay r = {.orders = orders, .ranks = ranks, .stop = stop};
    if (ranks->self == 0)
        rl_tell_leading();
    rl_status status = rl_rank_checker_open(&r.inspector, ranks, orders, err);
    if (status == RL_OK)
        status = open_streams(&r, adios, err);
    for (bool has_come = true; status == RL_OK && has_come;) {
        status = await_step(&has_come, &r, err);
        if (status == RL_OK && has_come)
            status = relay_step(&r, err);
    }
    if (status == RL_OK)
        rl_rank_checker_review(&r.inspector);
    rl_rank_checker_close(&r.inspector);
    return close_streams(&r, err);
}
