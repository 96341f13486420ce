/* The page and the OpenAPI document, which the build puts in the program. None holds any data. */
#include "server/routes.h"

extern const char rl_page_html[], rl_page_js[], rl_page_css[], rl_page_icon[];

static const struct {
    const char *name, *type, *text;
} assets[] = {
    {"page.js", "text/javascript; charset=utf-8", rl_page_js},
    {"page.css", "text/css; charset=utf-8", rl_page_css},
    {"icon.svg", "image/svg+xml", rl_page_icon},
};

void rl_handle_page(rl_request *request) {
    rl_reply_text(request, RL_DONE, "text/html; charset=utf-8", rl_page_html);
}

void rl_handle_asset(rl_request *request) {
    for (size_t i = 0; i < RL_COUNT_OF(assets); i++) {
        if (rl_equal(assets[i].name, request->operand)) {
            rl_reply_text(request, RL_DONE, assets[i].type, assets[i].text);
            return;
        }
    }
    rl_refuse(request, RL_NOT_FOUND, NULL, "there is no such asset");
}

void rl_handle_openapi(rl_request *request) {
    rl_reply_text(request, RL_DONE, RL_JSON_TYPE, rl_openapi);
}
