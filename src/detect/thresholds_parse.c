#include "detect/thresholds_json.h"

#include <jansson.h>
#include <math.h>

typedef struct reader {
    rl_arena *arena;
    rl_location where;
    double format;
    const char *variable; /* NULL outside one */
    rl_error *err;
} reader;

/* Gives false. */
RL_PRINTF(2, 3) static bool refuse(reader *r, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *fact = rl_vformat(r->arena, format, args);
    va_end(args);
    if (r->variable)
        fact = rl_format(r->arena, "in the thresholds of '%s', %s", r->variable, fact);
    rl_error_set(r->err, RL_ERR_INPUT, &r->where, "%s", fact);
    return false;
}

#define NAMES(array) ((rl_strings){(const char **)(array), RL_COUNT_OF(array)})

static bool find_name(int *out, reader *r, const char *what, const char *name, rl_strings known) {
    for (*out = 0; *out < (int)known.count; ++*out)
        if (rl_equal(known.items[*out], name))
            return true;
    if (!name)
        return refuse(r, "the %s must be text", what);
    refuse(r, "there is no %s '%s'", what, name);
    if (!rl_hint_nearest(r->err, name, known))
        rl_error_hint(r->err, "write %s", rl_join_words(r->arena, known, "or"));
    return false;
}

/* A misspelt key would otherwise switch a check off without a word. */
static bool is_object_of(reader *r, json_t *object, const char *what, rl_strings keys) {
    if (!json_is_object(object))
        return refuse(r, "%s must be an object", what);
    int index = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!find_name(&index, r, "key", json_object_iter_key(at), keys))
            return false;
    return true;
}

static bool read_number(double *out, reader *r, const json_t *value, const char *what) {
    const char *word = json_string_value(value);
    if (json_is_number(value))
        *out = json_number_value(value);
    else if (rl_equal(word, "inf") || rl_equal(word, "-inf"))
        *out = word[0] == '-' ? -INFINITY : INFINITY;
    else
        return refuse(r, "%s %s", what, value ? "must be a number" : "is missing");
    return true;
}

static bool read_values(rl_thresholds *out, reader *r, const json_t *object) {
    if (!read_number(&out->scale, r, json_object_get(object, "scale"), "'scale'") ||
        !read_number(&out->low, r, json_object_get(object, "low"), "'low'") ||
        !read_number(&out->high, r, json_object_get(object, "high"), "'high'"))
        return false;
    if (!isnormal(out->scale) || out->scale < 0)
        return refuse(r, "'scale' must be finite and above 0");
    if (out->low > out->high)
        return refuse(r, "'low' is above 'high'");
    const json_t *fill = json_object_get(object, "fill");
    out->has_fill = fill != NULL;
    out->fill = fill ? NAN : 0;
    return !fill || rl_equal(json_string_value(fill), "nan") ||
           read_number(&out->fill, r, fill, "'fill'");
}

static bool read_periodic(rl_thresholds *out, reader *r, const json_t *list) {
    bool is_sound = json_array_size(list) == RL_AXES;
    for (size_t axis = 0; axis < RL_AXES; axis++) {
        is_sound = is_sound && json_is_boolean(json_array_get(list, axis));
        out->is_periodic[axis] = json_is_true(json_array_get(list, axis));
    }
    return !list || is_sound || refuse(r, "'periodic' must list true or false for all 3 axes");
}

static bool read_grid(rl_grid *out, reader *r, const json_t *object) {
    const json_t *type = json_object_get(object, "type"), *list = json_object_get(object, "shape");
    if (!type && !list)
        return true;
    if (!json_is_string(type) || !rl_field_type_parse(&out->type, json_string_value(type)))
        return refuse(r, "'type' must be f32 or f64, and goes with 'shape'");
    int64_t shape[RL_AXES] = {0};
    size_t count = json_array_size(list);
    for (size_t axis = 0; axis < count && count <= RL_AXES; axis++) {
        double length = json_number_value(json_array_get(list, axis));
        if (length == floor(length) && fabs(length) <= (double)RL_GRID_MOST_POINTS)
            shape[axis] = (int64_t)length;
    }
    return rl_grid_make(out, out->type, (int)count, shape, NULL) == RL_OK ||
           refuse(r, "'shape' must list the 1 to %d lengths of a grid", RL_AXES);
}

static bool read_limits_of(double *out, reader *r, const json_t *list, const char *name) {
    if (json_array_size(list) < 1 || json_array_size(list) > RL_DETECT_HISTORY + 1)
        return refuse(r, "'%s' must list 1 to %d limits", name, RL_DETECT_HISTORY + 1);
    const char *what = rl_format(r->arena, "a limit of '%s'", name);
    for (size_t history = 0; history < json_array_size(list); history++) {
        if (!read_number(&out[history], r, json_array_get(list, history), what))
            return false;
        if (out[history] < 0)
            return refuse(r, "%s is below 0", what);
    }
    return true;
}

static bool read_limits(rl_thresholds *out, reader *r, json_t *object) {
    rl_strings names = {(const char **)rl_detector_names + RL_DETECT_RANGE,
                        RL_DETECTOR_COUNT - RL_DETECT_RANGE};
    if (!is_object_of(r, object, "'limits'", names))
        return false;
    size_t count = 0;
    out->detectors = RL_DETECTOR_BIT(RL_DETECT_NON_FINITE);
    for (int detector = RL_DETECT_RANGE; detector < RL_DETECTOR_COUNT; detector++) {
        const char *name = rl_detector_names[detector];
        const json_t *list = json_object_get(object, name);
        for (int history = 0; history <= RL_DETECT_HISTORY; history++)
            out->limits[detector][history] = INFINITY;
        if (!list)
            continue;
        if (!read_limits_of(out->limits[detector], r, list, name))
            return false;
        if (count && json_array_size(list) != count)
            return refuse(r, "'%s' must list %zu limits, as the others do", name, count);
        count = json_array_size(list);
        out->detectors |= RL_DETECTOR_BIT(detector);
    }
    for (int detector = 0; detector < RL_DETECTOR_COUNT; detector++)
        for (size_t history = count ? count : 1; history <= RL_DETECT_HISTORY; history++)
            out->limits[detector][history] = NAN;
    return true;
}

static bool read_feedback(rl_feedback *out, reader *r, json_t *object) {
    static const char *const keys[] = {"kind", "detector", "history", "score"};
    int kind = 0, detector = 0;
    double history = 0;
    if (!is_object_of(r, object, "each feedback", NAMES(keys)) ||
        !find_name(&kind, r, "kind", json_string_value(json_object_get(object, "kind")),
                   NAMES(rl_feedback_names)) ||
        !find_name(&detector, r, "detector", json_string_value(json_object_get(object, "detector")),
                   NAMES(rl_detector_names)) ||
        !read_number(&history, r, json_object_get(object, "history"), "'history'") ||
        !read_number(&out->score, r, json_object_get(object, "score"), "'score'"))
        return false;
    if (history < 0 || history > RL_DETECT_HISTORY || history != floor(history))
        return refuse(r, "'history' must be a whole number from 0 to %d", RL_DETECT_HISTORY);
    *out = (rl_feedback){(rl_feedback_kind)kind, (rl_detector)detector, (int)history, out->score};
    return out->score >= 0 || refuse(r, "'score' is below 0");
}

static bool read_entry(rl_threshold_entry *out, reader *r, json_t *object) {
    enum { KEYS_OF_FORMAT_1 = 7 };
    static const char *const keys[] = {"scale",  "low",      "high", "fill",  "periodic",
                                       "limits", "feedback", "type", "shape", "looks_across"};
    rl_strings known = {(const char **)keys, r->format == 1 ? KEYS_OF_FORMAT_1 : RL_COUNT_OF(keys)};
    if (!is_object_of(r, object, "the entry", known) ||
        !read_grid(&out->thresholds.grid, r, object) || !read_values(&out->thresholds, r, object) ||
        !read_periodic(&out->thresholds, r, json_object_get(object, "periodic")) ||
        !read_limits(&out->thresholds, r, json_object_get(object, "limits")))
        return false;
    const json_t *across = json_object_get(object, "looks_across");
    if (across && !json_is_boolean(across))
        return refuse(r, "'looks_across' must be true or false");
    out->thresholds.looks_across = json_is_true(across);
    const json_t *list = json_object_get(object, "feedback");
    if (list && !json_is_array(list))
        return refuse(r, "'feedback' must be a list");
    for (size_t i = 0; i < json_array_size(list); i++) {
        rl_feedback feedback = {0};
        if (!read_feedback(&feedback, r, json_array_get(list, i)))
            return false;
        RL_PUSH(r->arena, &out->feedback, feedback);
    }
    return true;
}

static bool read_root(rl_threshold_entries *out, reader *r, json_t *root) {
    static const char *const keys[] = {"racklens_thresholds", "variables"};
    const json_t *format = json_object_get(root, keys[0]);
    if (!json_is_number(format))
        return refuse(r, "this is not a file of thresholds: it has no number '%s'", keys[0]);
    r->format = json_number_value(format);
    if (r->format != 1 && r->format != RL_THRESHOLDS_FORMAT)
        return refuse(r, "these thresholds are in format %g, and this racklens reads up to %d",
                      r->format, RL_THRESHOLDS_FORMAT);
    if (!is_object_of(r, root, "the file", NAMES(keys)))
        return false;
    json_t *variables = json_object_get(root, "variables");
    if (!json_is_object(variables))
        return refuse(r, "'variables' must be an object");
    for (void *at = json_object_iter(variables); at; at = json_object_iter_next(variables, at)) {
        r->variable = rl_copy(r->arena, rl_slice_of(json_object_iter_key(at)));
        rl_threshold_entry entry = {.variable = r->variable};
        if (!read_entry(&entry, r, json_object_iter_value(at)))
            return false;
        RL_PUSH(r->arena, out, entry);
    }
    return true;
}

rl_status rl_thresholds_parse(rl_threshold_entries *out, rl_arena *arena, rl_slice text,
                              const char *path, rl_error *err) {
    *out = (rl_threshold_entries){0};
    rl_slice_strip_start(&text, "\xEF\xBB\xBF");
    json_error_t fault;
    json_t *root = json_loadb(text.data, text.length,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &fault);
    if (!root)
        return rl_fail(err, RL_ERR_INPUT, (&(rl_location){path, fault.line, fault.column}),
                       "the thresholds are not JSON in UTF-8: %s", fault.text);
    reader r = {.arena = arena, .where = {.file = path}, .err = err};
    bool is_sound = read_root(out, &r, root);
    json_decref(root);
    return is_sound ? RL_OK : RL_ERR_INPUT;
}
