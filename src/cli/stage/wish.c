#include "cli/stage/wish.h"

#include "base/ascii.h"
#include "base/number.h"
#include "cli/arguments.h"

#include <math.h>

static bool parse_real(double *out, rl_slice text) {
    rl_slice word = rl_slice_trim(text);
    double sign = rl_slice_strip_start(&word, "-") ? -1 : 1;
    *out = rl_is_word(word, "inf") ? sign * INFINITY : NAN;
    return isinf(*out) || rl_is_word(word, "nan") || rl_number_parse(out, text);
}

static rl_status read_share(double *out, const rl_invocation *call, const char *flag, double most,
                            rl_error *err) {
    const char *given = rl_own_argument(call, flag);
    if (!given)
        return RL_OK;
    rl_slice text = rl_slice_of(given);
    double whole = rl_slice_strip_end(&text, "%") ? 100 : 1, number = 0;
    if (!rl_number_parse(&number, text) || number < 1e-30 || number > most * whole)
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "%s takes a share above 0 and up to %g%%, such as 5%% or 0.05, not '%s'",
                       flag, 100 * most, given);
    *out = number / whole;
    return RL_OK;
}

rl_status rl_cli_detector(rl_detector *out, rl_arena *arena, rl_slice name, rl_error *err) {
    for (*out = 0; *out < RL_DETECTOR_COUNT; ++*out)
        if (rl_slice_is(name, rl_detector_names[*out]))
            return RL_OK;
    rl_strings names = {(const char **)rl_detector_names, RL_DETECTOR_COUNT};
    rl_error_set(err, RL_ERR_USAGE, NULL, "there is no detector '%s'", rl_copy(arena, name));
    rl_error_hint(err, "the detectors are %s", rl_join_words(arena, names, "and"));
    return RL_ERR_USAGE;
}

static rl_status read_detectors(rl_thresholds *out, const rl_invocation *call, rl_error *err) {
    const char *given = rl_own_argument(call, "--detectors");
    out->detectors = RL_DETECTOR_BIT(RL_DETECT_NON_FINITE);
    for (rl_slice rest = rl_slice_of(given ? given : "range,predict"); rest.data;) {
        rl_detector detector = 0;
        if (rl_cli_detector(&detector, call->arena, rl_slice_trim(rl_slice_cut(&rest, ',')), err) !=
            RL_OK)
            return RL_ERR_USAGE;
        out->detectors |= RL_DETECTOR_BIT(detector);
    }
    return RL_OK;
}

static rl_status read_periodic(rl_thresholds *out, const rl_invocation *call, rl_error *err) {
    const char *given = rl_own_argument(call, "--periodic");
    for (const char *c = rl_equal(given, "all") ? "xyz" : given; c && *c; c++)
        if (*c >= 'x' && *c <= 'z')
            out->is_periodic[*c - 'x'] = true;
        else if (*c != ',')
            return rl_fail(err, RL_ERR_USAGE, NULL,
                           "--periodic takes all, or some of x,y,z, not '%s'", given);
    return RL_OK;
}

static rl_status read_values(rl_wish *out, const rl_invocation *call, rl_error *err) {
    rl_thresholds *given = &out->given;
    const char *fill = rl_own_argument(call, "--fill"), *range = rl_own_argument(call, "--range");
    given->has_fill = fill != NULL;
    if (fill && !parse_real(&given->fill, rl_slice_of(fill)))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--fill takes a number or nan, not '%s'", fill);
    out->has_range = range != NULL;
    if (!range)
        return RL_OK;
    given->detectors |= RL_DETECTOR_BIT(RL_DETECT_RANGE);
    rl_slice high = rl_slice_of(range), low = rl_slice_cut(&high, ',');
    if (!high.data || !parse_real(&given->low, low) || !parse_real(&given->high, high) ||
        !(given->low <= given->high))
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "--range takes the least and the greatest value, as in 0,1, not '%s'",
                       range);
    return RL_OK;
}

rl_status rl_cli_wish(rl_wish *out, const rl_invocation *call, rl_error *err) {
    *out = (rl_wish){.errors_above = 0.01, .seed = 1};
    bool is_sound = read_share(&out->false_alarms, call, "--false-alarms", 0.5, err) == RL_OK &&
                    read_share(&out->recall, call, "--recall", 1, err) == RL_OK &&
                    read_share(&out->errors_above, call, "--errors-above", 1, err) == RL_OK &&
                    read_detectors(&out->given, call, err) == RL_OK &&
                    read_periodic(&out->given, call, err) == RL_OK &&
                    read_values(out, call, err) == RL_OK &&
                    rl_own_number(&out->seed, call, "--seed", 0, UINT64_MAX, err) == RL_OK;
    return is_sound ? RL_OK : RL_ERR_USAGE;
}
