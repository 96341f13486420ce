/* A plan for people to read: in words, as JSON and as a graph. */
#include "plan/step.h"

#include <string.h>

/* A name from a catalog or a saved plan must not steer the terminal. */
static void add_line(rl_text *text, const char *line) {
    size_t start = text->length;
    rl_text_add(text, "%s\n", line);
    for (size_t i = start; i + 1 < text->length; i++)
        if ((unsigned char)text->data[i] < ' ' || text->data[i] == 0x7F)
            text->data[i] = ' ';
}

void rl_plan_hide_sources(rl_plan *plan) {
    static const char *const harmless[] = {"format",   "time",         "series",     "interval",
                                           "timezone", "clock_offset", "epoch_units"};
    RL_EACH (each, plan->datasets) {
        rl_plan_dataset *dataset = *each;
        json_t *kept = json_object();
        RL_EACH_KEY (key, dataset->json)
            if (rl_strings_has((rl_strings){(const char **)harmless, RL_COUNT_OF(harmless)}, key))
                json_object_set(kept, key, json_object_get(dataset->json, key));
        json_object_set_new(json_object_get(plan->json, "datasets"), dataset->name, kept);
        dataset->json = kept;
        dataset->settings = (rl_settings){0};
    }
    RL_EACH (step, plan->steps)
        if (json_object_get((*step)->json, "sql"))
            json_object_set_new((*step)->json, "sql", json_string("the rule's SQL"));
}

static const char *describe_dataset(rl_arena *arena, const rl_plan_dataset *dataset) {
    rl_strings paths = rl_json_texts(arena, dataset->json, "paths");
    const char *format = rl_json_text(dataset->json, "format");
    if (!paths.count && rl_setting_text(dataset->settings, "server"))
        RL_PUSH(arena, &paths, rl_equal(format, "cassandra") ? "Cassandra" : "PostgreSQL");
    const char *interval = rl_json_text(dataset->json, "interval");
    return rl_format(arena, "  %s: %s%s%s", dataset->name,
                     dataset->made_by ? "a SQL rule"
                     : paths.count    ? rl_join(arena, paths, ", ")
                                      : "stored",
                     interval            ? ", sampled every "
                     : dataset->is_clock ? ", at an interval that is measured when it runs"
                                         : "",
                     interval ? interval : "");
}

const char *rl_plan_words(rl_arena *arena, const rl_plan *plan) {
    rl_text text = {.arena = arena};
    rl_strings outline = rl_json_texts(arena, plan->json, "outline");
    RL_EACH (line, outline)
        add_line(&text, *line);

    rl_text_add(&text, "\nDatasets\n");
    RL_EACH (dataset, plan->datasets)
        add_line(&text, describe_dataset(arena, *dataset));

    rl_text_add(&text, "\nSteps\n");
    RL_EACH (each, plan->steps) {
        const rl_step *step = *each;
        const char *inputs = rl_join(arena, rl_step_list(arena, step, "in"), " ");
        add_line(&text, rl_format(arena, "  %-4s %-10s %s", step->id, inputs,
                                  step->kind->describe(arena, step)));
    }
    return rl_text_get(&text);
}

/* One line for each dataset and step, which is the easiest form to edit and to compare. */
static const char *json_lines(rl_arena *arena, const rl_plan *plan) {
    rl_strings members = {0};
    RL_EACH_KEY (key, plan->json) {
        json_t *value = json_object_get(plan->json, key);
        rl_strings lines = {0};
        RL_EACH_KEY (name, value) {
            json_t *quoted = json_string(name);
            RL_PUSH(arena, &lines,
                    rl_format(arena, "%s: %s", rl_json_dump(arena, quoted, 0),
                              rl_json_dump(arena, json_object_get(value, name), 0)));
            json_decref(quoted);
        }
        if (!rl_equal(key, "question"))
            RL_EACH_JSON (item, value)
                RL_PUSH(arena, &lines, rl_json_dump(arena, item, 0));
        const char *brackets = json_is_object(value) ? "{}" : "[]";
        const char *body = lines.count ? rl_format(arena, "%c\n    %s\n  %c", brackets[0],
                                                   rl_join(arena, lines, ",\n    "), brackets[1])
                                       : rl_json_dump(arena, value, 0);
        RL_PUSH(arena, &members, rl_format(arena, "  \"%s\": %s", key, body));
    }
    return rl_format(arena, "{\n%s\n}\n", rl_join(arena, members, ",\n"));
}

rl_status rl_plan_json(const char **out, rl_arena *arena, const rl_plan *plan, rl_error *err) {
    RL_EACH (dataset, plan->datasets)
        if (!json_dumpb((*dataset)->json, NULL, 0, 0))
            return rl_fail(err, RL_ERR_INPUT, NULL,
                           "a path of %s is not UTF-8, which a plan in JSON cannot hold",
                           (*dataset)->name);
    *out = json_lines(arena, plan);
    return RL_OK;
}

enum { LABEL_WIDTH = 36 };

static const char *dot_label(rl_arena *arena, const char *words) {
    rl_text label = {.arena = arena};
    size_t width = 0;
    for (const char *c = words; *c; c++, width++) {
        if (*c == ' ' && width >= LABEL_WIDTH) {
            rl_text_add(&label, "\\n");
            width = 0;
        } else {
            rl_text_add(&label, strchr("\"\\", *c) ? "\\%c" : "%c",
                        (unsigned char)*c < ' ' ? ' ' : *c);
        }
    }
    return rl_text_get(&label);
}

const char *rl_plan_dot(rl_arena *arena, const rl_plan *plan) {
    rl_text text = {.arena = arena};
    rl_text_add(&text, "digraph plan {\n  node [shape=box, style=rounded, fontname=Helvetica];\n");
    RL_EACH (each, plan->steps) {
        const rl_step *step = *each;
        const char *words = rl_format(arena, "%s: %s", step->id, step->kind->describe(arena, step));
        rl_text_add(&text, "  n%zu [label=\"%s\"%s];\n", step->index, dot_label(arena, words),
                    step->inputs.count ? "" : ", shape=cylinder");
        RL_EACH (input, step->inputs)
            rl_text_add(&text, "  n%zu -> n%zu;\n", (*input)->index, step->index);
    }
    rl_text_add(&text, "}\n");
    return rl_text_get(&text);
}
