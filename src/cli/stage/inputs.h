/* The files of fields that check, train and feedback are given. */
#ifndef RL_CLI_STAGE_INPUTS_H
#define RL_CLI_STAGE_INPUTS_H

#include "cli/command.h"
#include "detect/thresholds.h"
#include "field/file.h"

/* clang-format off */
#define RL_INPUT_FLAGS                                                                             \
    {RL_CLI_OWN, "--variable", NULL, "NAME", "the variable that the files hold, or the one to take"}, \
    {RL_CLI_OWN, "--type", NULL, "f32|f64", "of a raw file's values"},                             \
    {RL_CLI_OWN, "--shape", NULL, "SHAPE", "of a raw file, fastest index first, as in 128x128x41"}, \
    {RL_CLI_OWN, "--unrelated", NULL, NULL, "the files are not successive versions"}
/* clang-format on */

#define RL_UNNAMED_VARIABLE "field"

/* Its text lasts only for the visit. */
typedef struct rl_field_input {
    const char *path;
    rl_field_frame frame; /* named by --variable, if the file has no names */
    bool is_unrelated;    /* to what came before */
} rl_field_input;

/* It takes `values`, which are from malloc. */
typedef rl_status rl_field_input_visitor(void *context, const rl_field_input *input, void *values,
                                         rl_error *err);

/* Visits each frame of each file, in order, of --variable if that is given. */
RL_MUST_CHECK rl_status rl_inputs_visit(const rl_invocation *call, rl_strings paths,
                                        rl_field_input_visitor *visit, void *context,
                                        rl_error *err);

/* A shell puts step-10 before step-2. */
void rl_inputs_warn_of_order(const rl_invocation *call);

/* Up to RL_AXES whole numbers. Returns how many, or 0 if `text` is anything else. */
int rl_axes_parse(int64_t out[RL_AXES], const char *text, char separator);

/* The entry for `variable`, or for NULL the file's only one. */
RL_MUST_CHECK rl_status rl_inputs_entry(const rl_threshold_entry **out, const rl_invocation *call,
                                        const rl_threshold_file *file, const char *variable,
                                        rl_error *err);

#endif
