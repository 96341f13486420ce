#include "server/scope.h"

#include "base/ascii.h"
#include "base/list.h"
#include "base/utf8.h"

#include <string.h>

enum { LONGEST_NAME = 128 };

bool rl_is_plain_name(const char *name) {
    for (const char *c = name; *c; c++)
        if (!rl_is_letter(*c) && !rl_is_digit(*c) && *c != '_' && (c == name || !strchr(".-@", *c)))
            return false;
    return *name && strlen(name) <= LONGEST_NAME;
}

static rl_status read_nodes(rl_scope *out, rl_arena *arena, rl_slice list, rl_error *err) {
    rl_arena scratch = {0};
    rl_error cause = {.message = "it is empty, or is not UTF-8"};
    rl_strings names = {0};
    rl_index *nodes = RL_NEW(arena, rl_index);
    if (rl_utf8_is_valid(list) && rl_list_expand(&names, &scratch, list, &cause) == RL_OK)
        RL_EACH (name, names)
            rl_index_add(nodes, arena, rl_slice_of(*name));
    rl_arena_release(&scratch);
    out->rights |= RL_MAY_WRITE;
    out->nodes = nodes;
    if (nodes->names.count)
        return RL_OK;
    return rl_fail(err, RL_ERR_USAGE, NULL, "the scope has no valid list of nodes: %s",
                   cause.message);
}

static rl_status read_owner(rl_scope *out, const char *name, rl_error *err) {
    out->rights |= RL_MAY_ASK;
    out->test = out->text + strlen("read:");
    if (rl_is_plain_name(name))
        return RL_OK;
    return rl_fail(err, RL_ERR_USAGE, NULL,
                   "the scope must name one user or account, in letters, digits and _ . - @");
}

rl_status rl_scope_parse(rl_scope *out, rl_arena *arena, const char *text, rl_error *err) {
    static const rl_scope plain[] = {
        {.text = "admin",
         .rights = RL_MAY_WRITE | RL_MAY_ASK | RL_MAY_READ_ALL | RL_MAY_ADMINISTER},
        {.text = "read", .rights = RL_MAY_ASK | RL_MAY_READ_ALL},
        {.text = "write", .rights = RL_MAY_WRITE},
        {.text = "proxy", .rights = RL_MAY_VOUCH},
    };
    rl_slice rest = rl_slice_of(text);
    *out = (rl_scope){.text = rl_copy(arena, rest), .rights = RL_MAY_ENTER};
    for (size_t i = 0; i < RL_COUNT_OF(plain); i++) {
        if (rl_equal(plain[i].text, text)) {
            out->rights |= plain[i].rights;
            return RL_OK;
        }
    }
    if (rl_slice_strip_start(&rest, "write:"))
        return read_nodes(out, arena, rest, err);
    if (rl_slice_strip_start(&rest, "read:user=") || rl_slice_strip_start(&rest, "read:account="))
        return read_owner(out, rest.data, err);
    rl_error_set(err, RL_ERR_USAGE, NULL, "there is no scope '%s'", text);
    rl_error_hint(err, "the scopes are write, write:NODES, read, read:user=NAME, "
                       "read:account=NAME, proxy and admin");
    return RL_ERR_USAGE;
}
