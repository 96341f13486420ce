/* Making a plan: its settings, its steps, and what it says about itself. */
#include "plan/build/builder.h"

static json_t *time_json(int64_t time_us) {
    char text[RL_TIME_TEXT_SIZE];
    return time_us == RL_FOREVER || time_us == -RL_FOREVER
               ? NULL
               : json_string(rl_time_format(text, time_us, NULL));
}

static const char *origins_of(rl_arena *arena, const rl_decision *decision) {
    rl_strings origins = {0};
    RL_EACH (choice, decision->choices)
        rl_strings_add(arena, &origins, rl_way_words(arena, choice->way));
    return rl_join_words(arena, origins, "and");
}

static const char *outline_of(rl_arena *arena, const rl_dictionary *dictionary,
                              const rl_decision *decision) {
    rl_strings links = {0};
    RL_EACH (link, decision->choices.items[0].route.links) {
        rl_strings keys = rl_keyset_names(arena, dictionary, link->on);
        if (link->table->shape->timing != RL_TIMELESS)
            RL_PUSH(arena, &keys, "time");
        RL_PUSH(arena, &links,
                rl_format(arena, ", joined to %s on %s", link->table->dataset->name,
                          rl_join_words(arena, keys, "and")));
    }
    return rl_format(arena, "%s: from %s%s", decision->value->name, origins_of(arena, decision),
                     rl_join(arena, links, ""));
}

static const char *choice_note(rl_arena *arena, const rl_dictionary *dictionary,
                               const rl_decision *decision) {
    const rl_shape *shape = decision->choices.items[0].shape;
    const rl_dimension *level = rl_keyset_finest(dictionary, rl_plain_domains(shape));
    return rl_format(arena, "%s: from %s%s%s, rather than from %s", decision->value->name,
                     origins_of(arena, decision), level ? ", for each " : "",
                     level ? level->name : "", rl_join_words(arena, decision->passed_over, "or"));
}

static json_t *settings_json(rl_arena *arena, const rl_dictionary *dictionary,
                             const rl_design *design, const rl_principal *principal) {
    const rl_question *question = design->question;
    rl_strings outline = {0};
    rl_strings notes = {0};
    RL_EACH (decision, design->decisions) {
        RL_PUSH(arena, &outline, outline_of(arena, dictionary, decision));
        if (decision->passed_over.count)
            RL_PUSH(arena, &notes, choice_note(arena, dictionary, decision));
        const rl_choice *choice = decision->choices.items;
        if (rl_question_has_range(question) && choice->route.shape->timing == RL_TIMELESS)
            RL_PUSH(arena, &notes,
                    rl_format(arena, "%s: %s has no time, so --from and --to leave it whole",
                              decision->value->name, choice->way->origin->name));
    }
    return json_pack("{s:i, s:o, s:s*, s:o, s:o, s:o, s:o*, s:o*, s:s*, s:s*, s:{}, s:[]}",
                     "version", RL_PLAN_VERSION, "question", rl_json_list(question->words),
                     "principal", rl_is_scoped(principal) ? principal->name : NULL, "outline",
                     rl_json_list(outline), "notes", rl_json_list(notes), "now",
                     time_json(question->now_us), "from", time_json(question->from_us), "to",
                     time_json(question->to_us), "timezone", question->timezone, "max_gap",
                     question->max_gap, "datasets", "steps");
}

static rl_builder builder_for(rl_arena *arena, const rl_catalog *catalog, rl_error *err) {
    return (rl_builder){.arena = arena,
                        .dictionary = &catalog->dictionary,
                        .made = json_object(),
                        .is_bounded = true,
                        .err = err};
}

static rl_status finish(rl_plan **out, rl_builder *b, rl_status status) {
    if (status == RL_OK && b->failed)
        status = b->err ? b->err->status : RL_ERR_INPUT;
    if (status != RL_OK)
        rl_plan_destroy(b->plan);
    *out = status == RL_OK ? b->plan : NULL;
    json_decref(b->made);
    rl_arena_release(b->arena);
    return status;
}

rl_status rl_plan_create(rl_plan **out, const rl_catalog *catalog, rl_strings words,
                         const rl_principal *principal, rl_error *err) {
    rl_arena arena = {0};
    rl_builder b = builder_for(&arena, catalog, err);
    rl_question question;
    rl_design design;
    rl_status status = rl_question_parse(&question, &arena, catalog, words, principal, err);
    if (status == RL_OK) {
        rl_search *search = rl_search_create(&arena, catalog, principal, question.using);
        b.search = search;
        status = rl_search_design(&design, search, &question, err);
    }
    if (status == RL_OK)
        status =
            rl_plan_begin(&b.plan, settings_json(&arena, b.dictionary, &design, principal), err);
    if (status == RL_OK) {
        b.plan->cache = catalog->cache;
        if (catalog->cache.folder)
            b.plan->cache.folder = rl_copy(&b.plan->arena, rl_slice_of(catalog->cache.folder));
        rl_build_answer(&b, &design);
    }
    return finish(out, &b, status);
}

static void read_whole(rl_builder *b, const rl_dataset *dataset) {
    rl_keyset hosts = {0};
    RL_EACH (column, dataset->columns)
        if (column->dimension->hostlist)
            rl_keyset_add(&hosts, column->dimension);
    json_t *columns = json_object();
    RL_EACH (column, dataset->columns)
        json_object_set_new(columns, rl_format(b->arena, "_%zu", json_object_size(columns) + 1),
                            rl_cell_json(column));
    rl_emit_read(b, (rl_read){.dataset = dataset,
                              .keys = hosts,
                              .request = &(rl_demand){.all_time = true},
                              .columns = columns});
    if (rl_clock_of(dataset) && !b->failed)
        b->failed = !rl_plan_need_clocks(b->plan, RL_STRINGS(dataset->name), b->err);
}

rl_status rl_plan_create_reading(rl_plan **out, const rl_catalog *catalog,
                                 const rl_dataset *dataset, rl_error *err) {
    rl_arena arena = {0};
    rl_builder b = builder_for(&arena, catalog, err);
    if (dataset->sql)
        b.search = rl_search_create(&arena, catalog, NULL, (rl_datasets){0});
    json_t *settings = json_pack("{s:i, s:o, s:{}, s:[]}", "version", RL_PLAN_VERSION, "now",
                                 time_json(rl_time_now()), "datasets", "steps");
    rl_status status = rl_plan_begin(&b.plan, settings, err);
    if (status == RL_OK)
        read_whole(&b, dataset);
    return finish(out, &b, status);
}
