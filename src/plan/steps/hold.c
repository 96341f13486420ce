/* Turns samples of labels into spans: at any time, a series has the rows of its nearest sample
 * within the window, the earlier on a tie. */
#include "plan/series.h"

static const rl_parameter parameters[] = {
    {"series", RL_PARAMETER_COLUMNS, true},
    {"clock", RL_PARAMETER_CLOCK, false}, /* none for events, which hold only their own instant */
    /* The spans are to cut amounts. Otherwise they are to hold instants, and the midpoint and the
     * window's edge each move by a microsecond, to the side that the rule gives them. */
    {"continuous", RL_PARAMETER_FLAG, false},
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    rl_step_drop(step, plan, RL_STRINGS("_time"));
    rl_step_add(step, plan, RL_STRINGS("_start", "_end"));
    return rl_step_needs(step->inputs.items[0], RL_STRINGS("_time"), err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "let each sample stand for the times nearest to it, for each %s",
                     rl_step_words(arena, step, "series", "dataset"));
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    rl_strings series = rl_step_list(stage->arena, step, "series");
    const char *lead = rl_leading(stage, "", series);
    const char *window = rl_integer(stage, rl_window_us(stage, rl_step_text(step, "clock")));
    int nudge = !rl_step_flag(step, "continuous");
    const char *start = rl_sql(stage, "greatest(_time - %s, %s) + %d", window,
                               rl_say(stage, RL_SQL_FLOOR_DIVIDE, "_before + _time", "2"), nudge);
    const char *end = rl_sql(stage, "least(_time + %s, %s + %d)", window,
                             rl_say(stage, RL_SQL_FLOOR_DIVIDE, "_time + _after", "2"), nudge);
    const char *times =
        rl_sql(stage, "(SELECT DISTINCT %s_time FROM %s)", lead, rl_input(stage, step, 0));
    return rl_sql(
        stage,
        "SELECT %s FROM %s r\n"
        "JOIN (SELECT %s_time, %s AS _start,\n%s AS _end\nFROM (%s)) m\n"
        "ON %s AND m._time = r._time",
        rl_output(stage, step, "r.", RL_STRINGS("_start", "m._start", "_end", "m._end")),
        rl_input(stage, step, 0), lead, start, end,
        rl_series_neighbours(stage, (rl_series_input){step, times, series}, (rl_strings){0}),
        rl_same(stage, "r", "m", series));
}

const rl_step_kind rl_step_hold = {
    .op = "hold",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .rereads = RL_FIRST_INPUT,
    .derive = derive,
    .describe = describe,
    .write = write,
};
