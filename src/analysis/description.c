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

rl_status rl_analysis_load(rl_analysis *out, rl_arena *arena, const char *name, const char *path,
                           rl_stopper stopper, rl_error *err) {
    rl_module *module = RL_NEW(arena, rl_module);
    rl_worker *worker = NULL;
    json_t *reply = NULL;
    rl_status status = rl_module_read(module, arena, path, err);
    if (status == RL_OK)
        status = rl_worker_start(&worker, &(rl_worker_options){*module, stopper, true}, err);
    if (status == RL_OK)
        status = rl_worker_send(worker, json_pack("{ss}", "do", "describe"), err);
    if (status == RL_OK)
        status = rl_worker_receive(&reply, worker, err);
    json_t *description = status == RL_OK ? json_object_get(reply, "analysis") : NULL;
    if (status == RL_OK)
        status =
            description
                ? rl_analysis_read(out, arena, name, module,
                                   node_of(arena, description, (rl_location){.file = path}), err)
                : rl_worker_garbled(worker, err);
    rl_worker_stop(worker);
    return status;
}
