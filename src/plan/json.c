#include "plan/json.h"

const char *rl_json_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

bool rl_json_flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

rl_strings rl_json_texts(rl_arena *arena, const json_t *object, const char *key) {
    rl_strings texts = {0};
    RL_EACH_JSON (item, json_object_get(object, key))
        if (json_is_string(item))
            RL_PUSH(arena, &texts, json_string_value(item));
    return texts;
}

json_t *rl_json_list(rl_strings strings) {
    json_t *list = json_array();
    RL_EACH (string, strings)
        json_array_append_new(list, json_string_nocheck(*string));
    return list;
}

json_t *rl_json_if(bool flag) {
    return flag ? json_true() : NULL;
}

static int append(const char *bytes, size_t length, void *text) {
    rl_text_append(text, (rl_slice){bytes, length});
    return 0;
}

const char *rl_json_dump(rl_arena *arena, const json_t *json, size_t flags) {
    rl_text text = {.arena = arena};
    json_dump_callback(json, append, &text, flags | JSON_ENCODE_ANY);
    return rl_text_get(&text);
}
