/* A module's panels. Its worker has no catalog: it sends the words of each question here, where
 * they gain the request's filters and are planned for its principal. */
#include "analysis/module.h"
#include "plan/json.h"
#include "plan/step.h"
#include "render/sheet.h"
#include "worker/rows.h"

/* For one report, whose arena holds what the module gives. */
enum { MOST_QUESTIONS = 1000, MOST_CELLS = 1000000, MOST_TEXT_BYTES = 64 << 20 };

typedef struct rl_computing {
    rl_worker *worker;
    size_t questions, cells, text_bytes;
    rl_sheet *sheet; /* that is being filled */
} rl_computing;

/* Questions */

typedef struct question {
    rl_strings words, ignored, filters;
    const char *every; /* NULL unless it is to be fitted */
    rl_plan *plan;
} question;

static rl_status check_question(const question *q, const rl_report *report, rl_error *err) {
    RL_EACH (word, q->words) {
        rl_slice rest = rl_slice_of(*word);
        if (rl_slice_strip_start(&rest, "--sql"))
            return rl_fail(err, RL_ERR_USAGE, NULL, "a module's question cannot have --sql");
    }
    RL_EACH (name, q->ignored) {
        const rl_analysis_parameter *parameter =
            rl_analysis_parameter_named(report->order.analysis, rl_slice_of(*name));
        if (!parameter || parameter->kind != RL_ARGUMENT_FILTER)
            return rl_fail(err, RL_ERR_USAGE, NULL, "'ignores' takes filters, and '%s' is none",
                           *name);
    }
    return rl_check_ignoring(report, q->ignored, err);
}

static rl_strings words_of(const question *q, rl_arena *arena) {
    rl_strings own =
        q->every ? rl_strings_concat(arena, q->words, RL_STRINGS("--every", q->every)) : q->words;
    return rl_strings_concat(arena, own, q->filters);
}

static rl_status plan_words(question *q, rl_arena *arena, const rl_report *report, rl_error *err) {
    rl_plan_destroy(q->plan);
    return rl_plan_create(&q->plan, report->order.catalog, words_of(q, arena),
                          report->order.principal, err);
}

static rl_status plan_question(question *q, rl_arena *arena, rl_report *report, const json_t *json,
                               rl_error *err) {
    const char *chosen = rl_argument(report, "every");
    *q = (question){.words = rl_json_texts(arena, json, "words"),
                    .ignored = rl_json_texts(arena, json, "ignores")};
    rl_status status = check_question(q, report, err);
    if (status != RL_OK)
        return status;
    q->filters = rl_filter_words(report, q->ignored, rl_range_ignoring(report, q->ignored));
    q->every = !rl_json_flag(json, "fits_buckets") ? NULL : chosen ? chosen : RL_ANY_BUCKETS;
    status = plan_words(q, arena, report, err);
    if (status != RL_OK || !q->every || chosen)
        return status;
    status = rl_fit_buckets(&q->every, report, q->plan, err);
    return status == RL_OK ? plan_words(q, arena, report, err) : status;
}

static rl_status send_answer(rl_worker *worker, rl_answer *answer, rl_strings words,
                             const char *every, rl_error *err) {
    rl_cursor *rows = NULL;
    rl_status status = rl_answer_cursor(&rows, answer, err);
    if (status == RL_OK) {
        json_t *notes = json_array();
        for (size_t i = 0; rl_answer_note(answer, i); i++)
            json_array_append_new(notes, json_string(rl_answer_note(answer, i)));
        status =
            rl_worker_send(worker,
                           json_pack("{so so so ss?}", "columns", rl_worker_columns(rows->fields),
                                     "notes", notes, "words", rl_json_list(words), "every", every),
                           err);
    }
    for (bool has_more = true; status == RL_OK && has_more;)
        status = rl_worker_send_rows(&has_more, worker, rows, err);
    return status;
}

/* The module hears only of a question that is malformed or has no answer. Any other cause may quote
 * a row that is not the caller's, and ends the report. */
static rl_status answer_question(rl_report *report, const json_t *json, rl_error *err) {
    rl_arena scratch = {0};
    rl_worker *worker = report->computing->worker;
    rl_engine_options options = report->order.engine;
    options.only_cursor = true;
    rl_answer *answer = NULL;
    question q;
    rl_status status = plan_question(&q, &scratch, report, json, err);
    if (status == RL_OK)
        status = rl_engine_run(&answer, q.plan, &options, err);
    if (status == RL_OK)
        status = send_answer(worker, answer, words_of(&q, &scratch), q.every, err);
    else if (status == RL_ERR_USAGE || status == RL_ERR_NO_ANSWER)
        status = rl_worker_send(worker,
                                json_pack("{sb ss ss}", "is_malformed", status == RL_ERR_USAGE,
                                          "message", err->message, "hint", err->hint),
                                err);
    rl_answer_destroy(answer);
    rl_plan_destroy(q.plan);
    rl_arena_release(&scratch);
    return status;
}

/* Rows */

static rl_status check_size(const rl_computing *c, rl_error *err) {
    if (c->questions > MOST_QUESTIONS)
        return rl_fail(err, RL_ERR_INPUT, NULL, "a module may ask at most 1,000 questions");
    if (c->cells > MOST_CELLS || c->text_bytes > MOST_TEXT_BYTES)
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "a module's panels may have at most a million cells and 64 MiB of text");
    return RL_OK;
}

static rl_status keep_row(void *context, const rl_cell *row, rl_error *err) {
    rl_computing *c = context;
    rl_headings fields = c->sheet->cursor.fields;
    for (size_t i = 0; i < fields.count; i++) {
        rl_cell cell = row[i];
        if (!cell.missing && fields.items[i].type == RL_TYPE_TEXT) {
            cell.text.data = rl_copy(c->sheet->arena, cell.text);
            c->text_bytes += cell.text.length;
        }
        rl_sheet_add(c->sheet, cell);
    }
    c->cells += fields.count;
    return check_size(c, err);
}

static rl_status receive_table(rl_planned *out, rl_report *report, const json_t *heading,
                               rl_error *err) {
    rl_arena *arena = &report->arena;
    rl_computing *c = report->computing;
    rl_headings fields;
    if (!rl_worker_fields(&fields, arena, json_object_get(heading, "columns")))
        return rl_worker_garbled(c->worker, err);
    const char *every = rl_json_text(heading, "every");
    out->shown.every = every ? rl_format(arena, "%s", every) : NULL;
    out->shown.words = rl_strings_copy(arena, rl_json_texts(arena, heading, "words"));
    out->notes = rl_strings_copy(arena, rl_json_texts(arena, heading, "notes"));
    RL_EACH (note, out->notes)
        c->text_bytes += rl_slice_of(*note).length;
    c->sheet = rl_sheet_create(arena, fields.items, fields.count);
    out->computed = &c->sheet->cursor;
    rl_status status = check_size(c, err);
    return status == RL_OK ? rl_worker_receive_rows(c->worker, fields, keep_row, c, err) : status;
}

/* Panels */

static bool is_unwanted(const void *context) {
    const rl_engine_options *options = context;
    return options->watch && !options->watch(options->context, NULL);
}

static rl_status order_panel(rl_report *report, const rl_panel *panel, rl_error *err) {
    const rl_analysis *analysis = report->order.analysis;
    if (!report->computing) {
        report->computing = RL_NEW(&report->arena, rl_computing);
        rl_worker_options options = {*analysis->module,
                                     .stopper = {is_unwanted, &report->order.engine}};
        rl_status status = rl_worker_start(&report->computing->worker, &options, err);
        if (status != RL_OK)
            return status;
    }
    json_t *arguments = json_object();
    bool is_sound = true;
    RL_EACH (parameter, analysis->parameters) {
        const char *value = rl_argument(report, parameter->name);
        is_sound &= !value || !json_object_set_new(arguments, parameter->name, json_string(value));
    }
    json_t *order =
        json_pack("{ss ss sO}", "do", "compute", "panel", panel->name, "arguments", arguments);
    json_decref(arguments);
    if (is_sound)
        return rl_worker_send(report->computing->worker, order, err);
    json_decref(order);
    return rl_fail(err, RL_ERR_USAGE, NULL, "an argument must be UTF-8 text");
}

rl_status rl_compute_panel(rl_planned *out, rl_report *report, const rl_panel *panel,
                           rl_error *err) {
    *out = (rl_planned){.shown.panel = panel};
    rl_status status = order_panel(report, panel, err);
    rl_computing *c = report->computing;
    json_t *message = NULL;
    while (status == RL_OK && (status = rl_worker_receive(&message, c->worker, err)) == RL_OK &&
           json_object_get(message, "question")) {
        c->questions++;
        status = check_size(c, err);
        if (status == RL_OK)
            status = answer_question(report, json_object_get(message, "question"), err);
    }
    if (status == RL_OK)
        status = receive_table(out, report, message, err);
    if (status == RL_ERR_INPUT)
        rl_error_locate(err, &panel->where);
    if (status != RL_ERR_NO_ANSWER)
        return status;
    rl_error *lack = RL_NEW(&report->arena, rl_error);
    rl_error_set(lack, status, NULL, "%s", err->message);
    rl_error_hint(lack, "%s", err->hint);
    out->shown.lack = lack;
    return RL_OK;
}

void rl_end_computing(rl_report *report) {
    if (report->computing)
        rl_worker_stop(report->computing->worker);
    report->computing = NULL;
}
