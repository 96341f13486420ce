/* Conveniences over Jansson, in which plans are held. */
#ifndef RL_PLAN_JSON_H
#define RL_PLAN_JSON_H

#include "base/text.h"

#include <jansson.h>

/* Declares `item` as each element of a JSON array in turn. */
#define RL_EACH_JSON(item, array)                                                                  \
    for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++)           \
        for (json_t *item = json_array_get(array, item##_index); item; /* NOLINT(*-parentheses) */ \
             (item) = NULL)

/* Declares `key` as each key of a JSON object in turn. */
#define RL_EACH_KEY(key, object)                                                                   \
    for (const char *key = json_object_iter_key(json_object_iter(object)); /* NOLINT(*-paren*) */  \
         key; (key) = json_object_iter_key(                                                        \
                  json_object_iter_next(object, json_object_key_to_iter(key))))

/* A member of `object`; NULL, false or empty if it is absent or of another type. Borrowed. */
const char *rl_json_text(const json_t *object, const char *key);
bool rl_json_flag(const json_t *object, const char *key);
rl_strings rl_json_texts(rl_arena *arena, const json_t *object, const char *key);

/* New references. The last is NULL for false, which "o*" in json_pack leaves out. */
json_t *rl_json_list(rl_strings strings);
json_t *rl_json_if(bool flag);

const char *rl_json_dump(rl_arena *arena, const json_t *json, size_t flags);

#endif
