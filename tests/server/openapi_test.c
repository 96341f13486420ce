/* The OpenAPI document and the table of routes say the same. */
#include "plan/json.h"
#include "plan/plan.h"
#include "server/routes.h"

#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>
#include <ctype.h>
#include <string.h>

static json_t *document;
static rl_arena arena;

static int set_up(void **state) {
    (void)state;
    document = json_loads(rl_openapi, JSON_REJECT_DUPLICATES, NULL);
    return document ? 0 : -1;
}

static int tear_down(void **state) {
    (void)state;
    json_decref(document);
    rl_arena_release(&arena);
    return 0;
}

static json_t *follow(const char *reference) {
    json_t *json = document;
    for (rl_slice rest = rl_slice_of(reference + strlen("#/")); rest.data;)
        json = json_object_get(json, rl_copy(&arena, rl_slice_cut(&rest, '/')));
    return json;
}

static const json_t *operation_of(const char *method, const char *path) {
    char *key = rl_copy(&arena, rl_slice_of(method));
    for (char *c = key; *c; c++)
        *c = (char)tolower(*c);
    return json_object_get(json_object_get(follow("#/paths"), path), key);
}

static void each_route_is_described_and_nothing_else(void **state) {
    static const char *const needs[] = {
        [RL_MAY_ENTER] = "any",     [RL_MAY_WRITE] = "write",      [RL_MAY_ASK] = "ask",
        [RL_MAY_READ_ALL] = "read", [RL_MAY_ADMINISTER] = "admin",
    };
    static const char *const errors[] = {
        [RL_SHAPE_OURS] = "#/components/responses/Error",
        [RL_SHAPE_INFLUX_1] = "#/components/responses/Influx1Error",
        [RL_SHAPE_INFLUX_2] = "#/components/responses/Influx2Error",
    };
    (void)state;
    size_t routes = 0;
    for (const rl_http_route *route = rl_routes; route->method; route++, routes++) {
        const json_t *operation = operation_of(route->method, route->path);
        const json_t *error = json_object_get(json_object_get(operation, "responses"), "default");
        if (!rl_equal(rl_json_text(operation, "x-needs"), needs[route->needs]) ||
            !rl_equal(rl_json_text(error, "$ref"), errors[route->error_shape]))
            fail_msg("%s %s is not described as it is", route->method, route->path);
    }
    size_t operations = 0;
    json_t *paths = follow("#/paths");
    RL_EACH_KEY (path, paths)
        operations += json_object_size(json_object_get(paths, path));
    assert_int_equal(operations, routes);
}

static void each_option_but_sql_is_a_parameter(void **state) {
    (void)state;
    rl_strings flags = {0};
    const json_t *parameters = json_object_get(operation_of("GET", "/api/v1/query"), "parameters");
    RL_EACH_JSON (parameter, parameters)
        RL_PUSH(&arena, &flags,
                rl_format(&arena, "--%s",
                          rl_json_text(follow(rl_json_text(parameter, "$ref")), "name")));
    for (const rl_question_option *option = rl_question_options; option->flag; option++)
        if (rl_strings_has(flags, option->flag) == rl_equal(option->flag, "--sql"))
            fail_msg("%s", option->flag);
}

static void check_references(json_t *json) {
    const char *reference = rl_json_text(json, "$ref");
    if (reference && !follow(reference))
        fail_msg("%s leads nowhere", reference);
    RL_EACH_KEY (key, json)
        check_references(json_object_get(json, key));
    RL_EACH_JSON (item, json)
        check_references(item);
}

static void each_reference_leads_somewhere(void **state) {
    (void)state;
    check_references(document);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_route_is_described_and_nothing_else),
        cmocka_unit_test(each_option_but_sql_is_a_parameter),
        cmocka_unit_test(each_reference_leads_somewhere),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
