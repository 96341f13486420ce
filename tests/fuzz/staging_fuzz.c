/* The input as one packet to a staging service, and then as what three clients ask of it, at six
 * bytes a request. Whatever it was, the memory adds up, no point is held twice, and nothing is
 * left. */
#include "depot/visit.h"
#include "fuzz/fuzzing.h"

#include <string.h>

enum { CLIENTS = 3, STEP = 6, MEMORY = 200 };

static void audit(const rl_version_shelf *shelf) {
    int64_t used = 0;
    RL_EACH (each, shelf->variables) {
        const rl_variable *variable = *each;
        for (size_t i = 0; i < variable->count; i++) {
            const rl_version *version = &variable->versions[i];
            require(i == 0 || version[-1].number < version->number);
            require(version->is_held || version->verdict.state != RL_STAGE_PENDING);
            used += version->is_held ? variable->bytes : 0;
            for (const rl_lot *lot = version->lots; lot && lot < version->lots + version->lot_count;
                 lot++)
                require(rl_box_holds(rl_grid_box(&variable->grid), lot->cargo.box) &&
                        rl_version_meet(version, lot->cargo.box, 0) == lot);
        }
    }
    require(used == shelf->used && used <= MEMORY);
}

static void ask(rl_visit *visit, const rl_stage_request *request) {
    rl_stage_reply reply, copy;
    int buffer = rl_visit_answer(&reply, visit, request);
    require(rl_stage_reply_read(&copy, &reply, sizeof reply));
    require(reply.status == RL_OK || (reply.message[0] && buffer < 0));
    rl_checks_advance(visit->checks);
    audit(visit->shelf);
}

static rl_stage_request expand(const uint8_t step[STEP]) {
    return (rl_stage_request){.verb = step[1] % RL_STAGE_VERB_COUNT,
                              .name = {step[0] & 16 ? 'v' : 'u'},
                              .type = RL_STAGE_DOUBLE,
                              .dimensions = 1,
                              .version = step[2] % 8 - 1,
                              .box = {{step[3] % 8}, {step[4] % 8}},
                              .size = step[4] % 8 * sizeof(double),
                              .flags = step[5] % 8,
                              .digest = step[5] / 8 % 2,
                              .serial = step[5] / 16,
                              .cursor = step[3] / 8};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rl_version_shelf shelf = {
        .pool = {MEMORY, .most_buffers = 12}, .memory = MEMORY, .history = size % 4};
    const rl_depot_options options = {0};
    rl_checks checks;
    rl_visit visits[CLIENTS];
    require(rl_checks_open(&checks, &shelf, &options, NULL) == RL_OK);
    for (size_t i = 0; i < CLIENTS; i++)
        visits[i] = (rl_visit){.shelf = &shelf, .checks = &checks};

    rl_stage_request request = {.verb = RL_STAGE_DEFINE,
                                .type = RL_STAGE_DOUBLE,
                                .dimensions = 1,
                                .box.count = {4},
                                .name = "u"};
    ask(visits, &request);
    if (rl_stage_request_read(&request, data, size))
        ask(visits, &request);
    for (; size >= STEP; data += STEP, size -= STEP) {
        rl_visit *visit = &visits[data[0] % 16 % CLIENTS];
        request = expand(data);
        if (data[0] >= 224)
            rl_visit_end(visit);
        ask(visit, &request);
    }

    for (size_t i = 0; i < CLIENTS; i++)
        rl_visit_end(&visits[i]);
    rl_checks_close(&checks);
    rl_version_shelf_release(&shelf);
    require(shelf.pool.count == 0 && shelf.pool.bytes == 0 && shelf.used == 0);
    return 0;
}
