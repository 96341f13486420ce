#include "server/routes.h"

#include <string.h>

/* clang-format off */
const rl_http_route rl_routes[] = {
    {"POST", "/api/v2/write", RL_MAY_WRITE,      RL_LANE_WRITES, rl_handle_write,    RL_SHAPE_INFLUX_2},
    {"POST", "/write",        RL_MAY_WRITE,      RL_LANE_WRITES, rl_handle_write,    RL_SHAPE_INFLUX_1},
    {"POST", "/query",        RL_MAY_WRITE,      RL_LANE_NONE,   rl_handle_influxql, RL_SHAPE_INFLUX_1},
    {"GET",  "/ping",         RL_NEEDS_NO_TOKEN, RL_LANE_NONE,   rl_handle_ping,     RL_SHAPE_INFLUX_1},
    {"GET",  "/health",       RL_NEEDS_NO_TOKEN, RL_LANE_NONE,   rl_handle_health,   RL_SHAPE_INFLUX_2},

#define OURS(method, path, needs, lane, handle) {method, path, needs, lane, handle, RL_SHAPE_OURS}
    OURS("GET",    "/api/v1/query",         RL_MAY_ASK,        RL_LANE_QUESTIONS, rl_handle_query),
    OURS("POST",   "/api/v1/query",         RL_MAY_ASK,        RL_LANE_QUESTIONS, rl_handle_query),
    OURS("GET",    "/api/v1/plan",          RL_MAY_ASK,        RL_LANE_QUESTIONS, rl_handle_plan),
    OURS("POST",   "/api/v1/plan",          RL_MAY_ASK,        RL_LANE_QUESTIONS, rl_handle_plan),
    OURS("GET",    "/api/v1/catalog",       RL_MAY_ASK,        RL_LANE_QUESTIONS, rl_handle_catalog),
    OURS("GET",    "/api/v1/choices",       RL_MAY_ASK,        RL_LANE_QUESTIONS, rl_handle_choices),
    OURS("GET",    "/api/v1/analyses",      RL_MAY_ASK,        RL_LANE_QUESTIONS, rl_handle_analyses),
    OURS("GET",    "/api/v1/report/{name}", RL_MAY_ASK,        RL_LANE_QUESTIONS, rl_handle_report),
    OURS("GET",    "/api/v1/why",           RL_MAY_ASK,        RL_LANE_QUESTIONS, rl_handle_why),
    OURS("GET",    "/api/v1/events",        RL_MAY_ASK,        RL_LANE_QUESTIONS, rl_handle_events),
    OURS("GET",    "/api/v1/whoami",        RL_MAY_ENTER,      RL_LANE_NONE,      rl_handle_whoami),
    OURS("GET",    "/api/v1/openapi.json",  RL_MAY_ENTER,      RL_LANE_NONE,      rl_handle_openapi),
    OURS("GET",    "/api/v1/tokens",        RL_MAY_ADMINISTER, RL_LANE_CHORES,    rl_handle_list_tokens),
    OURS("POST",   "/api/v1/tokens",        RL_MAY_ADMINISTER, RL_LANE_CHORES,    rl_handle_add_token),
    OURS("DELETE", "/api/v1/tokens/{name}", RL_MAY_ADMINISTER, RL_LANE_CHORES,    rl_handle_revoke_token),
    OURS("GET",    "/api/v1/audit",         RL_MAY_ADMINISTER, RL_LANE_CHORES,    rl_handle_audit),
    OURS("GET",    "/metrics",              RL_MAY_READ_ALL,   RL_LANE_CHORES,    rl_handle_metrics),
    OURS("GET",    "/",                     RL_NEEDS_NO_TOKEN, RL_LANE_NONE,      rl_handle_page),
    OURS("GET",    "/assets/{name}",        RL_NEEDS_NO_TOKEN, RL_LANE_NONE,      rl_handle_asset),

    OURS("GET",  "/api/v1/grafana",          RL_MAY_ASK, RL_LANE_NONE,      rl_handle_whoami),
    OURS("GET",  "/api/v1/grafana/",         RL_MAY_ASK, RL_LANE_NONE,      rl_handle_whoami),
    OURS("POST", "/api/v1/grafana/metrics",  RL_MAY_ASK, RL_LANE_QUESTIONS, rl_handle_grafana_metrics),
    OURS("POST", "/api/v1/grafana/query",    RL_MAY_ASK, RL_LANE_QUESTIONS, rl_handle_grafana_query),
    OURS("POST", "/api/v1/grafana/variable", RL_MAY_ASK, RL_LANE_QUESTIONS, rl_handle_grafana_variable),

    OURS("GET",  "/api/v1/hadoop",            RL_MAY_READ_ALL,   RL_LANE_BOARDS,    rl_handle_hadoop),
    OURS("GET",  "/api/v1/hadoop/board",      RL_MAY_READ_ALL,   RL_LANE_BOARDS,    rl_handle_board),
    OURS("GET",  "/api/v1/hadoop/replay",     RL_MAY_READ_ALL,   RL_LANE_REPLAYS,   rl_handle_replay),
    OURS("GET",  "/api/v1/hdfs/list",         RL_MAY_READ_ALL,   RL_LANE_HDFS,      rl_handle_hdfs_list),
    OURS("GET",  "/api/v1/hdfs/blocks",       RL_MAY_READ_ALL,   RL_LANE_HDFS,      rl_handle_hdfs_blocks),
    OURS("GET",  "/api/v1/hdfs/extent",       RL_MAY_READ_ALL,   RL_LANE_HDFS,      rl_handle_hdfs_extent),
    OURS("GET",  "/api/v1/hdfs/report",       RL_MAY_READ_ALL,   RL_LANE_HDFS,      rl_handle_hdfs_report),
    OURS("GET",  "/api/v1/hdfs/content",      RL_MAY_READ_ALL,   RL_LANE_DOWNLOADS, rl_handle_hdfs_content),
    OURS("PUT",  "/api/v1/hdfs/content",      RL_MAY_ADMINISTER, RL_LANE_COPIES,    rl_handle_hdfs_upload),
    OURS("POST", "/api/v1/hdfs/mkdir",        RL_MAY_ADMINISTER, RL_LANE_CHANGES,   rl_handle_hdfs_mkdir),
    OURS("POST", "/api/v1/hdfs/delete",       RL_MAY_ADMINISTER, RL_LANE_CHANGES,   rl_handle_hdfs_delete),
    OURS("POST", "/api/v1/hdfs/move",         RL_MAY_ADMINISTER, RL_LANE_CHANGES,   rl_handle_hdfs_move),
    OURS("POST", "/api/v1/hdfs/copy",         RL_MAY_ADMINISTER, RL_LANE_COPIES,    rl_handle_hdfs_copy),
    OURS("POST", "/api/v1/hdfs/redistribute", RL_MAY_ADMINISTER, RL_LANE_COPIES,    rl_handle_hdfs_redistribute),
    {0},
};
/* clang-format on */

bool rl_http_route_matches(const char **operand, const rl_http_route *route, const char *path) {
    size_t fixed = strcspn(route->path, "{");
    if (strncmp(route->path, path, fixed) != 0)
        return false;
    *operand = path + fixed;
    return route->path[fixed] ? **operand && !strchr(*operand, '/') : !**operand;
}
