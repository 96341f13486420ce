# The sources that the build writes.

add_custom_command(
    OUTPUT ${RL_GENERATED}/builtin_dictionary.c
    COMMAND ${CMAKE_COMMAND} -DNAME=rl_builtin_dictionary
            -DINPUT=${PROJECT_SOURCE_DIR}/share/dictionary.yaml
            -DOUTPUT=${RL_GENERATED}/builtin_dictionary.c -P ${CMAKE_CURRENT_LIST_DIR}/Embed.cmake
    DEPENDS share/dictionary.yaml ${CMAKE_CURRENT_LIST_DIR}/Embed.cmake
    VERBATIM)
target_sources(rl_catalog PRIVATE ${RL_GENERATED}/builtin_dictionary.c)

# A table, since a step that registered itself would be dropped when linking a static library.
file(GLOB steps CONFIGURE_DEPENDS src/plan/steps/*.c)
list(TRANSFORM steps REPLACE "^.*/(.*)\\.c$" "rl_step_\\1")
list(SORT steps)
set(declarations "")
set(entries "")
foreach(step IN LISTS steps)
    string(APPEND declarations "extern const rl_step_kind ${step};\n")
    string(APPEND entries "    &${step},\n")
endforeach()
file(CONFIGURE OUTPUT ${RL_GENERATED}/step_kinds.c @ONLY CONTENT [[
/* Generated from the names of src/plan/steps. */
#include "plan/step.h"

#include <stddef.h>

@declarations@
const rl_step_kind *const rl_step_kinds[] = {
@entries@    NULL,
};
]])
target_sources(rl_plan PRIVATE ${RL_GENERATED}/step_kinds.c)
