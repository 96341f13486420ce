/* What `racklens query`, `explain` and `list` give. */
#include "plan/json.h"
#include "plan/survey.h"
#include "server/asking.h"
#include "server/routes.h"
#include "server/words.h"

static void with_plan(rl_request *request, const char *const *formats,
                      void (*use)(rl_request *, rl_plan *, const rl_asked *)) {
    rl_asked asked;
    rl_plan *plan =
        rl_asked_read(&asked, request, formats) ? rl_asking_plan(request, asked.words) : NULL;
    if (!plan)
        return;
    use(request, plan, &asked);
    rl_plan_destroy(plan);
    rl_asking_count(request);
}

static void give_answer(rl_request *request, rl_plan *plan, const rl_asked *asked) {
    rl_answer *answer = rl_asking_run(request, plan);
    if (!answer)
        return;
    rl_render_options options = {.marks_keys = asked->marks_keys};
    for (const char *note = NULL; (note = rl_answer_note(answer, options.notes.count));)
        RL_PUSH(&request->arena, &options.notes, note);
    rl_cursor *rows = NULL;
    rl_error err;
    rl_status status = rl_answer_cursor(&rows, answer, &err);
    if (status == RL_OK)
        status = rl_reply_rows(request, rows, asked->format, &options, &err);
    rl_asking_check(request, status, &err);
    rl_answer_destroy(answer);
}

void rl_handle_query(rl_request *request) {
    with_plan(request, (const char *[]){"json", "csv", "records", NULL}, give_answer);
}

static void give_plan(rl_request *request, rl_plan *plan, const rl_asked *asked) {
    bool may_see_files = request->caller.scope.rights & RL_MAY_ADMINISTER;
    bool is_json = rl_equal(asked->format, "json");
    bool is_sql = rl_equal(asked->format, "sql");
    const char *text = NULL;
    if (is_sql && !may_see_files) {
        rl_refuse(request, RL_FORBIDDEN, NULL,
                  "a plan's SQL names the server's files, so it is for administrators");
        return;
    }
    if ((is_json || is_sql) && !rl_asking_rehearse(is_sql ? &text : NULL, request, plan))
        return;
    if (!may_see_files)
        rl_plan_hide_sources(plan);
    rl_error err;
    if (is_json && rl_plan_json(&text, &request->arena, plan, &err) != RL_OK) {
        rl_refuse_for(request, RL_UNPROCESSABLE, &err);
        return;
    }
    if (!is_json && !is_sql)
        text =
            (rl_equal(asked->format, "dot") ? rl_plan_dot : rl_plan_words)(&request->arena, plan);
    rl_reply_text(request, RL_DONE, is_json ? RL_JSON_TYPE : RL_TEXT_TYPE, text);
}

void rl_handle_plan(rl_request *request) {
    with_plan(request, (const char *[]){"json", "words", "dot", "sql", NULL}, give_plan);
}

void rl_handle_catalog(rl_request *request) {
    rl_edition *catalog = rl_asking_catalog(request);
    if (!catalog)
        return;
    rl_offers offers = rl_offers_of(&request->arena, catalog->content);
    json_t *values = json_array();
    RL_EACH (offer, offers)
        json_array_append_new(values, json_pack("{ss ss ss? so so}", "name", offer->name, "kind",
                                                offer->kind, "units", offer->units, "sources",
                                                rl_json_list(offer->sources), "reaches",
                                                rl_json_list(offer->reaches)));
    rl_edition_give_back(catalog);
    rl_reply_json(request, RL_DONE, json_pack("{si so}", "version", 1, "values", values));
}
