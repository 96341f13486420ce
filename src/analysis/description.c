/* A module describes itself in the shape of a YAML file, and so passes the same checks. */
#include "analysis/module.h"
#include "catalog/document.h"
#include "plan/json.h"
#include "worker/worker.h"

/* A map's whole number "line" is its place, and that of all within it. */
static const rl_node *node_of(rl_arena *arena, json_t *json, rl_location where) {
    const json_t *line = json_object_get(json, "line");
    where.line = json_is_integer(line) ? (int)json_integer_value(line) : where.line;
    rl_node *node = RL_NEW(arena, rl_node);
    *node = (rl_node){json_is_object(json)  ? RL_NODE_MAP
                      : json_is_array(json) ? RL_NODE_LIST
                                            : RL_NODE_TEXT,
                      .where = where};
    if (node->kind == RL_NODE_TEXT)
        node->text = json_is_string(json) ? rl_format(arena, "%s", json_string_value(json))
                                          : rl_json_dump(arena, json, JSON_ENCODE_ANY);
    RL_EACH_JSON (item, json)
        RL_PUSH(arena, &node->entries, {NULL, where, node_of(arena, item, where)});
    RL_EACH_KEY (key, json) {
        json_t *member = json_object_get(json, key);
        if (member == line && json_is_integer(line))
            continue;
        const rl_node *value = node_of(arena, member, where);
        RL_PUSH(arena, &node->entries, {rl_format(arena, "%s", key), value->where, value});
    }
    return node;
}

struct rl_loading {
    rl_module module;
    rl_worker *worker;
    rl_error fault;
};

rl_loading *rl_begin_loading(rl_arena *arena, const char *path, rl_stopper stopper) {
    rl_loading *l = RL_NEW(arena, rl_loading);
    rl_status status = rl_module_read(&l->module, arena, path, &l->fault);
    rl_worker_options options = {l->module, stopper, .is_urgent = true};
    if (status == RL_OK)
        status = rl_worker_start(&l->worker, &options, &l->fault);
    if (status == RL_OK)
        status = rl_worker_send(l->worker, json_pack("{ss}", "do", "describe"), &l->fault);
    l->fault.status = status;
    return l;
}

static rl_status read_description(rl_analysis *out, rl_arena *arena, rl_loading *l,
                                  const char *name, rl_error *err) {
    json_t *reply = NULL;
    rl_status status = rl_worker_receive(&reply, l->worker, err);
    if (status != RL_OK)
        return status;
    json_t *description = json_object_get(reply, "analysis");
    if (!description)
        return rl_worker_garbled(l->worker, err);
    const rl_node *root = node_of(arena, description, (rl_location){.file = l->module.file});
    return rl_analysis_read(out, arena, name, &l->module, root, err);
}

rl_status rl_finish_loading(rl_analysis *out, rl_arena *arena, rl_loading *loading,
                            const char *name, rl_error *err) {
    rl_status status = loading->fault.status;
    if (status == RL_OK)
        status = read_description(out, arena, loading, name, err);
    else
        *err = loading->fault;
    rl_worker_stop(loading->worker);
    return status;
}
