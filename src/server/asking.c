#include "server/asking.h"

#include "base/time.h"
#include "server/reply.h"

static const char NARROW_IT[] = "narrow it with --from, --to or --where";

bool rl_asking_is_wanted(const rl_request *request) {
    const rl_server *server = request->server;
    return !server->is_stopping && !rl_request_is_abandoned(request) &&
           rl_steady_us() - request->began_us < server->options.limits.query_us;
}

static bool watch(void *request, const rl_progress *progress) {
    (void)progress;
    return rl_asking_is_wanted(request);
}

void rl_asking_count(const rl_request *request) {
    request->server->questions++;
    request->server->question_us += rl_steady_us() - request->began_us;
}

bool rl_asking_check(rl_request *request, rl_status status, const rl_error *err) {
    if (status == RL_OK)
        return true;
    const rl_limits *limits = &request->server->options.limits;
    char duration[RL_TIME_TEXT_SIZE];
    if (request->server->is_stopping)
        return rl_refuse_as_busy(request, "");
    if (status == RL_ERR_CANCELLED)
        return rl_refuse(request, RL_UNPROCESSABLE, NARROW_IT,
                         "the question takes longer than the server's limit of %s",
                         rl_duration_format(duration, limits->query_us));
    rl_slice message = rl_slice_of(err->message);
    if (rl_slice_strip_start(&message, "out of memory"))
        return rl_refuse(request, RL_UNPROCESSABLE, NARROW_IT,
                         "the question needs more memory than the server's limit of %lld bytes",
                         (long long)limits->query_bytes);
    return rl_refuse_as_failure(request, RL_FAILED, "a question failed", err);
}

rl_edition *rl_asking_catalog(rl_request *request) {
    rl_edition *catalog = NULL;
    rl_error err;
    if (!rl_asking_is_wanted(request))
        rl_asking_check(request, RL_ERR_CANCELLED, NULL);
    else if (rl_server_catalog(&catalog, request->server, &err) != RL_OK)
        rl_refuse_as_failure(request, RL_FAILED, "the catalog cannot be read", &err);
    return catalog;
}

rl_principal rl_asking_principal(rl_request *request) {
    const char **test = &request->caller.scope.test;
    return (rl_principal){request->caller.name, {test, *test ? 1 : 0}};
}

bool rl_asking_check_planning(rl_request *request, rl_status status, const rl_error *err) {
    if (status == RL_ERR_USAGE || status == RL_ERR_NO_ANSWER)
        return rl_refuse_for(request, status == RL_ERR_USAGE ? RL_BAD_REQUEST : RL_UNPROCESSABLE,
                             err);
    return rl_asking_check(request, status, err);
}

rl_plan *rl_asking_plan(rl_request *request, rl_strings words) {
    rl_edition *catalog = rl_asking_catalog(request);
    if (!catalog)
        return NULL;
    rl_principal principal = rl_asking_principal(request);
    rl_plan *plan = NULL;
    rl_error err;
    rl_status status = rl_plan_create(&plan, catalog->content, words, &principal, &err);
    rl_edition_give_back(catalog);
    rl_asking_check_planning(request, status, &err);
    return plan;
}

rl_engine_options rl_asking_options(rl_request *request) {
    const rl_server_options *options = &request->server->options;
    return (rl_engine_options){.only_cursor = true,
                               .threads = options->threads,
                               .memory = (size_t)options->limits.query_bytes,
                               .spares = request->server->spares,
                               .watch = watch,
                               .context = request,
                               .only_cancels = true};
}

rl_answer *rl_asking_run(rl_request *request, rl_plan *plan) {
    rl_engine_options options = rl_asking_options(request);
    rl_answer *answer = NULL;
    rl_error err;
    rl_asking_check(request, rl_engine_run(&answer, plan, &options, &err), &err);
    return answer;
}

bool rl_asking_rehearse(const char **sql, rl_request *request, rl_plan *plan) {
    rl_engine_options options = rl_asking_options(request);
    rl_error err;
    return rl_asking_check(request, rl_engine_rehearse(sql, &request->arena, plan, &options, &err),
                           &err);
}
