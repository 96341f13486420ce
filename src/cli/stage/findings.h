/* What `stage check` shows of each version: text or JSON, and pictures. */
#ifndef RL_CLI_STAGE_FINDINGS_H
#define RL_CLI_STAGE_FINDINGS_H

#include "cli/stage/inputs.h"
#include "render/printer.h"
#include "verdict/verdict.h"

typedef struct rl_checked {
    const rl_field_input *input;
    const rl_verdict *verdict;
    const rl_check *check; /* of one piece */
    int history;
} rl_checked;

void rl_checked_print(rl_printer *printer, const rl_checked *checked);
void rl_checked_print_json(rl_printer *printer, const rl_checked *checked);
/* These are for a suspect version. */
void rl_checked_draw(rl_printer *printer, const rl_checked *checked);
RL_MUST_CHECK rl_status rl_checked_save_image(const rl_invocation *call, const char *path,
                                              const rl_checked *checked, rl_error *err);

/* `before`, and then the number; JSON has only text for "nan", "inf" and "-inf". */
void rl_print_json_real(rl_printer *printer, const char *before, double number);

#endif
