#include "format/settings.h"

const rl_setting_kind rl_setting_kinds[] = {
    {.key = "delimiter"},
    {.key = "fields", .takes_list = true},
    {.key = "table"},
    {.key = "query"},
    {.key = "server"},
    {.key = "filename"},
    {.key = "encoding"},
    {.key = "decimal", .choices = {"point", "comma"}},
    {.key = "dates", .choices = {"dmy", "mdy", "serial"}},
    {.key = "long", .takes_list = true},
    {.key = "wide"},
    {.key = "on_error", .choices = {"stop", "skip"}},
    {0},
};

rl_strings rl_setting_list(rl_settings settings, const char *key) {
    RL_EACH (setting, settings)
        if (rl_equal(setting->key, key))
            return setting->values;
    return (rl_strings){0};
}

const char *rl_setting_text(rl_settings settings, const char *key) {
    rl_strings values = rl_setting_list(settings, key);
    return values.count ? values.items[0] : NULL;
}

bool rl_settings_skip_faults(rl_settings settings) {
    return rl_equal(rl_setting_text(settings, "on_error"), "skip");
}

static rl_status check_choice(const rl_setting_kind *kind, const char *value, rl_error *err) {
    rl_strings choices = {(const char **)kind->choices, 0};
    while (kind->choices[choices.count])
        choices.count++;
    if (!choices.count || rl_strings_has(choices, value))
        return RL_OK;
    rl_arena scratch = {0};
    rl_error_set(err, RL_ERR_INPUT, NULL, "'%s' is %s, not '%s'", kind->key,
                 rl_join_words(&scratch, choices, "or"), value);
    rl_arena_release(&scratch);
    return RL_ERR_INPUT;
}

rl_status rl_setting_check(rl_setting setting, rl_error *err) {
    const rl_setting_kind *kind = rl_setting_kinds;
    while (kind->key && !rl_equal(kind->key, setting.key))
        kind++;
    if (!kind->key)
        return rl_fail(err, RL_ERR_INPUT, NULL, "unknown setting '%s'", setting.key);
    if (setting.values.count != 1 && !(kind->takes_list && setting.values.count))
        return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' takes %s", kind->key,
                       kind->takes_list ? "a list that is not empty" : "one value");
    if (rl_equal(kind->key, "long") &&
        (setting.values.count != 2 || rl_equal(setting.values.items[0], setting.values.items[1])))
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "'long' takes two columns: that of the metrics' names, and that of values");
    return check_choice(kind, setting.values.items[0], err);
}
