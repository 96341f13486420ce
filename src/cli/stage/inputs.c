#include "cli/stage/inputs.h"

#include "base/digits.h"
#include "base/natural.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/signals.h"
#include "relay/bp5.h"

static const rl_field_format *const formats[] = {
    &rl_field_format_numpy,
    &rl_field_format_bp5,
    &rl_field_format_raw,
    NULL,
};

int rl_axes_parse(int64_t out[RL_AXES], const char *text, char separator) {
    int count = 0;
    for (rl_slice rest = rl_slice_of(text); rest.data; count++) {
        rl_slice number = rl_slice_trim(rl_slice_cut(&rest, separator));
        if (count == RL_AXES || !rl_digits_parse(&out[count], number))
            return 0;
    }
    return count;
}

static rl_status read_hints(rl_field_hints *out, const rl_invocation *call, rl_error *err) {
    const char *type = rl_own_argument(call, "--type"), *shape = rl_own_argument(call, "--shape");
    *out = (rl_field_hints){.has_type = type != NULL};
    if (type && !rl_field_type_parse(&out->type, type))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--type is f32 or f64, not '%s'", type);
    out->dimensions = shape ? rl_axes_parse(out->shape, shape, 'x') : 0;
    if (shape && !out->dimensions)
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "--shape takes 1 to 3 lengths, as in 128x128x41, not '%s'", shape);
    return RL_OK;
}

static rl_status refuse_variable(rl_field_file *file, const char *wanted, rl_error *err) {
    rl_strings names = {0};
    RL_EACH (frame, file->frames)
        rl_strings_add(&file->arena, &names, frame->variable);
    if (!names.count)
        return rl_fail(err, RL_ERR_INPUT, NULL, "%s holds no field", file->path);
    rl_error_set(err, RL_ERR_INPUT, NULL, "%s has no variable '%s'", file->path, wanted);
    rl_error_hint(err, "it has %s", rl_join_words(&file->arena, names, "and"));
    return RL_ERR_INPUT;
}

typedef struct tour {
    const char *wanted;
    bool is_unrelated, was_reversed;
    rl_field_input_visitor *visit;
    void *context;
} tour;

static rl_status visit_file(tour *t, rl_field_file *file, rl_error *err) {
    const char *wanted = t->wanted;
    bool has_any = false;
    RL_EACH (frame, file->frames) {
        /* An array that is saved in the other order has its axes swapped. */
        bool is_turned = frame->grid.dimensions > 1 && frame->is_reversed != t->was_reversed;
        rl_field_input input = {file->path, *frame, t->is_unrelated || is_turned};
        if (!frame->variable)
            input.frame.variable = wanted;
        else if (wanted && !rl_equal(frame->variable, wanted))
            continue;
        has_any = true;
        t->was_reversed = frame->is_reversed;
        void *values = NULL;
        rl_status status =
            rl_signals_stop() ? RL_ERR_CANCELLED : rl_field_file_read(&values, file, frame, err);
        if (status == RL_OK)
            status = t->visit(t->context, &input, values, err);
        if (status != RL_OK)
            return status;
    }
    return has_any ? RL_OK : refuse_variable(file, wanted, err);
}

rl_status rl_inputs_visit(const rl_invocation *call, rl_strings paths,
                          rl_field_input_visitor *visit, void *context, rl_error *err) {
    if (!paths.count) {
        rl_error_set(err, RL_ERR_USAGE, NULL, "%s needs a file", call->command->name);
        rl_error_hint(err, "see 'racklens %s --help'", call->command->name);
        return RL_ERR_USAGE;
    }
    tour t = {.wanted = rl_own_argument(call, "--variable"),
              .is_unrelated = rl_own_argument(call, "--unrelated"),
              .visit = visit,
              .context = context};
    rl_field_hints hints;
    rl_status status = read_hints(&hints, call, err);
    for (size_t i = 0; i < paths.count && status == RL_OK; i++) {
        rl_field_file file;
        status = rl_field_file_open(&file, paths.items[i], formats, &hints, err);
        if (status == RL_OK)
            status = visit_file(&t, &file, err);
        rl_field_file_close(&file);
    }
    return status;
}

static rl_slice natural_key(rl_arena *arena, rl_slice text) {
    return rl_natural_key(rl_arena_alloc(arena, text.length + 1, RL_NATURAL_GROWTH), text);
}

void rl_inputs_warn_of_order(const rl_invocation *call) {
    rl_arena *arena = call->arena;
    for (size_t i = 1; i < call->words.count && !rl_own_argument(call, "--unrelated"); i++) {
        rl_slice a = rl_slice_of(call->words.items[i - 1]), b = rl_slice_of(call->words.items[i]);
        if (rl_slice_compare(a, b) < 0 &&
            rl_slice_compare(natural_key(arena, a), natural_key(arena, b)) > 0) {
            rl_cli_warn(call,
                        "%s is taken as the version before %s; to go by number, give $(ls -v ...)",
                        a.data, b.data);
            return;
        }
    }
}

rl_status rl_inputs_entry(const rl_threshold_entry **out, const rl_invocation *call,
                          const rl_threshold_file *file, const char *variable, rl_error *err) {
    rl_strings names = rl_threshold_file_variables(file);
    *out = rl_threshold_file_entry(file, !variable && names.count == 1 ? names.items[0] : variable);
    if (*out)
        return RL_OK;
    if (!names.count)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the thresholds are for no variable");
    if (variable)
        rl_error_set(err, RL_ERR_USAGE, NULL, "there are no thresholds for '%s'", variable);
    else
        rl_error_set(err, RL_ERR_USAGE, NULL, "the thresholds are for several variables");
    rl_error_hint(err, "give --variable with %s", rl_join_words(call->arena, names, "or"));
    return RL_ERR_USAGE;
}
