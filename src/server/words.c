#include "server/words.h"

#include "base/list.h"
#include "plan/json.h"
#include "server/routes.h"

#include <string.h>

/* Planning cannot be interrupted, and its memory is not limited, so its input is. */
enum { MOST_WORDS = 256, MOST_LISTED_BYTES = 2 << 20 };

/* An option that is added to questions stays out until it is put here. */
static const char *const allowed[] = {
    "by",       "where",   "having", "from",      "to",   "every",
    "timezone", "max-gap", "using",  "unmatched", "sort", "limit",
};

static bool check_option(rl_request *request, rl_slice name) {
    for (size_t i = 0; i < RL_COUNT_OF(allowed); i++)
        if (rl_slice_is(name, allowed[i]))
            return true;
    rl_strings names = {(const char **)allowed, RL_COUNT_OF(allowed)};
    return rl_refuse(request, RL_BAD_REQUEST,
                     rl_format(&request->arena, "the options are %s",
                               rl_join_words(&request->arena, names, "and")),
                     "a question to a server cannot have --%.*s", (int)name.length, name.data);
}

/* What the word would expand to, if a hostlist followed its first '=', or its second. */
static size_t listed_bytes(const char *word) {
    size_t most = 0;
    for (int i = 0; i < 2 && (word = strchr(word, '=')); i++) {
        word += strspn(word, "=");
        size_t bytes = rl_list_bytes(rl_slice_of(word));
        most = bytes > most ? bytes : most;
    }
    return most;
}

/* Every word is checked wherever it stands, so that this need not agree with the planner on which
 * words are arguments. */
bool rl_check_words(rl_request *request, rl_strings words) {
    if (words.count > MOST_WORDS)
        return rl_refuse(request, RL_BAD_REQUEST, NULL, "a question has at most %d words",
                         MOST_WORDS);
    size_t listed = 0;
    RL_EACH (word, words) {
        rl_slice rest = rl_slice_of(*word);
        if (rl_slice_strip_start(&rest, "--") && !check_option(request, rl_slice_cut(&rest, '=')))
            return false;
        listed += listed_bytes(*word);
    }
    return listed <= MOST_LISTED_BYTES ||
           rl_refuse(request, RL_BAD_REQUEST, "a glob may do, as in node~c1*",
                     "the question's lists have too many members");
}

static bool read_switch(bool *out, rl_request *request, rl_named parameter) {
    *out = !*parameter.value || rl_equal(parameter.value, "true");
    return *out || rl_equal(parameter.value, "false") ||
           rl_refuse(request, RL_BAD_REQUEST, NULL, "'%s' is true or false", parameter.name);
}

static bool read_parameter(rl_asked *out, rl_request *request, rl_named parameter) {
    rl_arena *arena = &request->arena;
    bool is_on = false;
    if (rl_equal(parameter.name, "format")) {
        out->format = parameter.value;
    } else if (rl_equal(parameter.name, "mark-keys")) {
        return read_switch(&out->marks_keys, request, parameter);
    } else if (rl_equal(parameter.name, "value")) {
        RL_PUSH(arena, &out->words, parameter.value);
    } else if (!rl_equal(parameter.name, "unmatched")) {
        RL_PUSH(arena, &out->words, rl_format(arena, "--%s", parameter.name));
        RL_PUSH(arena, &out->words, parameter.value);
    } else if (!read_switch(&is_on, request, parameter)) {
        return false;
    }
    if (is_on)
        RL_PUSH(arena, &out->words, "--unmatched");
    return true;
}

static bool read_body(rl_asked *out, rl_request *request) {
    json_t *body = rl_request_json(request, (const char *[]){"words", "format", NULL});
    if (!body)
        return false;
    const json_t *words = json_object_get(body, "words");
    const json_t *format = json_object_get(body, "format");
    bool is_sound = json_is_array(words) && (!format || json_is_string(format));
    RL_EACH_JSON (word, words) {
        is_sound = is_sound && json_is_string(word);
        if (is_sound)
            RL_PUSH(&request->arena, &out->words,
                    rl_format(&request->arena, "%s", json_string_value(word)));
    }
    if (is_sound && format)
        out->format = rl_format(&request->arena, "%s", json_string_value(format));
    json_decref(body);
    return is_sound || rl_refuse(request, RL_BAD_REQUEST, NULL,
                                 "'words' must be a list of strings, and any 'format' a string");
}

bool rl_check_format(rl_request *request, const char *format, const char *const *formats) {
    rl_strings known = {0};
    while (*formats)
        RL_PUSH(&request->arena, &known, *formats++);
    return rl_strings_has(known, format) ||
           rl_refuse(request, RL_BAD_REQUEST, NULL, "the format is %s, not '%s'",
                     rl_join_words(&request->arena, known, "or"), format);
}

bool rl_asked_read(rl_asked *out, rl_request *request, const char *const *formats) {
    *out = (rl_asked){.format = formats[0]};
    rl_parameters parameters;
    if (!rl_request_parameters(&parameters, request))
        return false;
    RL_EACH (parameter, parameters)
        if (!read_parameter(out, request, *parameter))
            return false;
    return (!rl_equal(request->route->method, "POST") || read_body(out, request)) &&
           rl_check_format(request, out->format, formats) && rl_check_words(request, out->words);
}
