/* By hand, since Jansson gives every number 17 digits and every item of a list its own line. */
#include "base/number.h"
#include "detect/thresholds_json.h"

#include <inttypes.h>
#include <math.h>

static void add_number(rl_text *text, const char *before, double number) {
    char digits[RL_NUMBER_TEXT_SIZE];
    if (isfinite(number))
        rl_text_add(text, "%s%s", before, rl_number_format(digits, number));
    else
        rl_text_add(text, "%s\"%s\"", before, isnan(number) ? "nan" : number > 0 ? "inf" : "-inf");
}

static void add_name(rl_text *text, const char *name) {
    rl_text_add(text, "\"");
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        rl_text_add(text, *c < ' ' ? "\\u%04x" : *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    rl_text_add(text, "\"");
}

static void add_limits(rl_text *text, const rl_thresholds *thresholds) {
    const char *separator = "";
    rl_text_add(text, ",\n      \"limits\": {");
    for (int detector = RL_DETECT_RANGE; detector < RL_DETECTOR_COUNT; detector++) {
        if (!(thresholds->detectors & RL_DETECTOR_BIT(detector)))
            continue;
        rl_text_add(text, "%s\n        \"%s\": [", separator, rl_detector_names[detector]);
        for (int history = 0; history <= rl_thresholds_history(thresholds, RL_DETECT_HISTORY);
             history++)
            add_number(text, history ? ", " : "", thresholds->limits[detector][history]);
        rl_text_add(text, "]");
        separator = ",";
    }
    rl_text_add(text, "\n      }");
}

static void add_feedback(rl_text *text, rl_feedbacks all) {
    rl_text_add(text, ",\n      \"feedback\": [");
    RL_EACH (feedback, all) {
        rl_text_add(text, "%s\n        {\"kind\": \"%s\", \"detector\": \"%s\", \"history\": %d",
                    feedback == all.items ? "" : ",", rl_feedback_names[feedback->kind],
                    rl_detector_names[feedback->detector], feedback->history);
        add_number(text, ", \"score\": ", feedback->score);
        rl_text_add(text, "}");
    }
    rl_text_add(text, "\n      ]");
}

static void add_grid(rl_text *text, const rl_grid *grid) {
    rl_text_add(text, ",\n      \"type\": \"%s\",\n      \"shape\": [",
                rl_field_type_name(grid->type));
    for (int axis = 0; axis < grid->dimensions; axis++)
        rl_text_add(text, "%s%" PRId64, axis ? ", " : "", grid->shape[axis]);
    rl_text_add(text, "]");
}

static void add_entry(rl_text *text, const rl_threshold_entry *entry) {
    const rl_thresholds *thresholds = &entry->thresholds;
    add_name(text, entry->variable);
    add_number(text, ": {\n      \"scale\": ", thresholds->scale);
    add_number(text, ",\n      \"low\": ", thresholds->low);
    add_number(text, ",\n      \"high\": ", thresholds->high);
    if (thresholds->has_fill)
        add_number(text, ",\n      \"fill\": ", thresholds->fill);
    for (int axis = 0; axis < RL_AXES; axis++)
        rl_text_add(text, "%s%s", axis ? ", " : ",\n      \"periodic\": [",
                    thresholds->is_periodic[axis] ? "true" : "false");
    rl_text_add(text, "]");
    if (thresholds->grid.dimensions)
        add_grid(text, &thresholds->grid);
    if (thresholds->looks_across)
        rl_text_add(text, ",\n      \"looks_across\": true");
    add_limits(text, thresholds);
    if (entry->feedback.count)
        add_feedback(text, entry->feedback);
    rl_text_add(text, "\n    }");
}

/* So that feedback does not lock an older racklens out of its own file. */
static int oldest_format_for(rl_threshold_entries entries) {
    RL_EACH (entry, entries)
        if (entry->thresholds.grid.dimensions || entry->thresholds.looks_across)
            return RL_THRESHOLDS_FORMAT;
    return 1;
}

const char *rl_thresholds_print(rl_arena *arena, rl_threshold_entries entries) {
    rl_text text = {.arena = arena};
    rl_text_add(&text, "{\n  \"racklens_thresholds\": %d,\n  \"variables\": {",
                oldest_format_for(entries));
    RL_EACH (entry, entries) {
        rl_text_add(&text, "%s\n    ", entry == entries.items ? "" : ",");
        add_entry(&text, entry);
    }
    rl_text_add(&text, "\n  }\n}\n");
    return rl_text_get(&text);
}
