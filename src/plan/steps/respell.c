/* Respells host names, so that they match other datasets'. The parameters apply in their order
 * here, and each distinct name is worked out once. */
#include "plan/held.h"

static const rl_parameter parameters[] = {
    {"column", RL_PARAMETER_COLUMN, true},
    {"list", RL_PARAMETER_FLAG, false}, /* each of its cells lists names */
    {"drop_port", RL_PARAMETER_FLAG, false},
    {"drop_domain", RL_PARAMETER_FLAG, false}, /* an IP address has none */
    {"lowercase", RL_PARAMETER_FLAG, false},
    {"pattern", RL_PARAMETER_TEXT, false},
    {"replace", RL_PARAMETER_TEXT, false},
    {"digits", RL_PARAMETER_NUMBER,
     false}, /* the last number gets at least this many, and no more zeros */
    {"aliases", RL_PARAMETER_OBJECT, false},
    {0},
};

enum { MOST_DIGITS = 20 };

static json_int_t digits_of(const rl_step *step) {
    return json_integer_value(json_object_get(step->json, "digits"));
}

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    (void)plan;
    json_t *aliases = json_object_get(step->json, "aliases");
    RL_EACH_KEY (name, aliases)
        if (!rl_json_text(aliases, name))
            return rl_step_fault(err, "the alias '%s' must become a string", name);
    if (digits_of(step) < 0 || digits_of(step) > MOST_DIGITS)
        return rl_step_fault(err, "'digits' is from 1 to %d", MOST_DIGITS);
    return !rl_step_text(step, "pattern") == !rl_step_text(step, "replace") ||
           rl_step_fault(err, "'pattern' and 'replace' go together");
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "respell the host names of %s", step->subject);
}

static rl_users_part users_part(rl_arena *arena, const rl_step *step) {
    return (rl_users_part){rl_format(arena, "the pattern for the names of %s", step->subject),
                           step->subject};
}

static const char *respelled(rl_plan_stage *stage, const rl_step *step) {
    const char *name = "_name";
    if (rl_step_flag(step, "drop_port"))
        name = rl_replace_all(stage, name, "^([^:]*|\\[.*\\]):[0-9]+$", "\\1");
    if (rl_step_flag(step, "drop_domain"))
        name = rl_replace_all(stage, name, "\\.[^:]*[A-Za-z][^:]*", "");
    if (rl_step_flag(step, "lowercase"))
        name = rl_sql(stage, "lower(%s)", name);
    if (rl_step_text(step, "pattern"))
        name = rl_replace_all(stage, name, rl_step_text(step, "pattern"),
                              rl_step_text(step, "replace"));
    int digits = (int)digits_of(step);
    if (!digits)
        return name;
    name = rl_replace_all(stage, name, "([0-9]+[^0-9]*)$", rl_sql(stage, "%0*d\\1", digits, 0));
    return rl_replace_all(stage, name, rl_sql(stage, "(^|[^0-9])0*([0-9]{%d,}[^0-9]*)$", digits),
                          "\\1\\2");
}

static const char *with_aliases(rl_plan_stage *stage, const rl_step *step, const char *names) {
    json_t *aliases = json_object_get(step->json, "aliases");
    rl_strings pairs = {0};
    RL_EACH_KEY (name, aliases)
        RL_PUSH(stage->arena, &pairs,
                rl_sql(stage, "(%s, %s)", rl_string(stage, name),
                       rl_string(stage, rl_json_text(aliases, name))));
    if (!pairs.count)
        return names;
    return rl_sql(stage,
                  "SELECT _cell, coalesce(_becomes, _name) AS _name FROM (%s)\nLEFT JOIN (VALUES "
                  "%s) a (_alias, _becomes) ON _alias = _name",
                  names, rl_join(stage->arena, pairs, ", "));
}

static const char *join_names(rl_plan_stage *stage, const rl_step *step) {
    return rl_sql(stage, "LEFT JOIN %s n ON n._cell = r.%s", rl_helper(stage, step, "names"),
                  rl_name(stage, rl_step_text(step, "column")));
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_input(stage, step);
    const char *column = rl_step_text(step, "column");
    rl_held_parts(stage, &rows, RL_STRINGS(column));
    rl_held_rekey(stage, &rows, step, RL_STRINGS(column, "n._name"), join_names(stage, step));
    return rows;
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const char *column = rl_name(stage, rl_step_text(step, "column"));
    bool is_list = rl_step_flag(step, "list");
    const char *names = rl_sql(
        stage,
        "SELECT _cell, nullif(%s, '') AS _name\nFROM (SELECT _cell, %s AS _name FROM "
        "(SELECT DISTINCT %s AS _cell FROM %s))",
        respelled(stage, step),
        is_list ? rl_say(stage, RL_SQL_EACH_MEMBER, rl_say(stage, RL_SQL_MEMBERS, "_cell"))
                : "_cell",
        column,
        rl_members_of(stage, step->inputs.items[0], RL_STRINGS(rl_step_text(step, "column"))));
    names = with_aliases(stage, step, names);
    if (is_list)
        names = rl_sql(stage,
                       "SELECT _cell, %s AS _name FROM (%s) WHERE _name IS NOT NULL GROUP BY _cell",
                       rl_say(stage, RL_SQL_AS_LIST, "_name"), names);
    rl_keep(stage, step, "names", names);
    return rl_sql(stage, "%s %s",
                  rl_map(stage, step, RL_STRINGS(rl_step_text(step, "column"), "n._name")),
                  join_names(stage, step));
}

const rl_step_kind rl_step_respell = {
    .op = "respell",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .rereads = RL_FIRST_INPUT,
    .derive = derive,
    .describe = describe,
    .users_part = users_part,
    .write = write,
    .hold = hold,
};
