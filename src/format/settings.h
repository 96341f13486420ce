/* A dataset's settings about how to read its files, as written in the catalog. docs/sources.md
 * says what each means. */
#ifndef RL_FORMAT_SETTINGS_H
#define RL_FORMAT_SETTINGS_H

#include "base/text.h"

typedef struct rl_setting {
    const char *key;
    rl_strings values; /* one, unless it takes a list */
} rl_setting;

typedef RL_ARRAY(rl_setting) rl_settings;

typedef struct rl_setting_kind {
    const char *key;
    bool takes_list;
    const char *choices[4]; /* up to a NULL; with none, any text will do */
} rl_setting_kind;

/* Ends with a NULL key. */
extern const rl_setting_kind rl_setting_kinds[];

/* NULL, or empty, if it is not set. */
const char *rl_setting_text(rl_settings settings, const char *key);
rl_strings rl_setting_list(rl_settings settings, const char *key);
/* on_error: skip */
bool rl_settings_skip_faults(rl_settings settings);
/* Fails with RL_ERR_INPUT and no location. */
RL_MUST_CHECK rl_status rl_setting_check(rl_setting setting, rl_error *err);

#endif
