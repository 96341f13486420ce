/* A route is a row in routes.c, a handler in routes/, and an entry in share/server/openapi.json. */
#ifndef RL_SERVER_ROUTES_H
#define RL_SERVER_ROUTES_H

#include "server/reply.h"

/* The shape of an error. */
typedef enum rl_error_shape { RL_SHAPE_OURS, RL_SHAPE_INFLUX_1, RL_SHAPE_INFLUX_2 } rl_error_shape;

/* Runs once the caller has the route's right and the body is whole, and must give a reply. */
typedef void rl_handler(rl_request *request);

typedef struct rl_http_route {
    const char *method; /* GET serves HEAD too */
    const char *path;   /* may end with a {name} */
    rl_right needs;
    rl_lane lane;
    rl_handler *handle;
    rl_error_shape error_shape;
} rl_http_route;

/* Ends with a NULL method. */
extern const rl_http_route rl_routes[];
extern const char rl_openapi[];

/* Whether the route serves that path. `*operand` is the part of it for a {name}, if it has one. */
bool rl_http_route_matches(const char **operand, const rl_http_route *route, const char *path);

rl_handler rl_handle_write, rl_handle_influxql, rl_handle_ping, rl_handle_health, rl_handle_metrics,
    rl_handle_query, rl_handle_plan, rl_handle_catalog, rl_handle_choices, rl_handle_analyses,
    rl_handle_report, rl_handle_why, rl_handle_events, rl_handle_grafana_metrics,
    rl_handle_grafana_query, rl_handle_grafana_variable, rl_handle_whoami, rl_handle_list_tokens,
    rl_handle_add_token, rl_handle_revoke_token, rl_handle_audit, rl_handle_openapi, rl_handle_page,
    rl_handle_asset;
rl_handler rl_handle_hadoop, rl_handle_board, rl_handle_replay, rl_handle_hdfs_list,
    rl_handle_hdfs_blocks, rl_handle_hdfs_content, rl_handle_hdfs_extent, rl_handle_hdfs_report,
    rl_handle_hdfs_upload, rl_handle_hdfs_mkdir, rl_handle_hdfs_delete, rl_handle_hdfs_copy,
    rl_handle_hdfs_move, rl_handle_hdfs_redistribute;

#endif
