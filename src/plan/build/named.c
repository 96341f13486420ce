/* An event that names a job is that job's alone, wherever and whenever it happened: an epilog
 * speaks after the job's end, and a scheduler from another node. So such events join the job log by
 * that name, and the others by place and time. Either way all that is known of a job is the log's
 * word, so whoever publishes an event cannot alter whose a job is, or where it ran. */
#include "plan/build/builder.h"

const rl_dimension *rl_naming_in(const rl_choice *choice) {
    const rl_column *column = rl_dataset_naming(choice->way->origin);
    const rl_dimension *naming = column ? column->dimension : NULL;
    if (!naming || !rl_keyset_has(&choice->shape->keys, naming) ||
        rl_keyset_has(&choice->shape->keys, naming->names))
        return NULL;
    RL_EACH (link, choice->route.links)
        if (rl_keyset_has(&link->table->shape->keys, naming->names))
            return naming;
    return NULL;
}

static rl_route route_by_name(rl_builder *b, const rl_route *route, const rl_dimension *named) {
    rl_route by_name = {.shape = route->shape};
    RL_EACH (each, route->links) {
        rl_route_link link = *each;
        if (rl_keyset_has(&link.table->shape->keys, named)) {
            link.on = rl_keyset_of(named);
            link.ignores_time = true;
            RL_EACH_MEMBER (key, each->on, b->dictionary)
                if (rl_is_within(named, key))
                    rl_keyset_add(&link.on, key);
        }
        RL_PUSH(b->arena, &by_name.links, link);
    }
    return by_name;
}

const rl_step *rl_relate_named(rl_builder *b, const rl_step *rows, const rl_choice *choice,
                               rl_relating how) {
    const rl_dimension *naming = rl_naming_in(choice);
    const rl_step *placed = rl_emit(b, "absent", RL_IN(rows), "{s:s}", "column", naming->name);
    placed = rl_relate_series(b, placed, choice->way, how);

    rl_route by_name = route_by_name(b, how.route, naming->names);
    how.route = &by_name;
    const rl_step *named =
        rl_emit(b, "relabel", RL_IN(rl_emit_present(b, rows, RL_STRINGS(naming->name))),
                "{s:s, s:s, s:{}}", "from", naming->name, "into", naming->names->name, "patterns");
    named = rl_relate_series(b, named, NULL, how);
    return rl_emit_append(b, RL_IN(rl_emit_portion(b, placed, (rl_strings){0}),
                                   rl_emit_portion(b, named, (rl_strings){0})));
}
