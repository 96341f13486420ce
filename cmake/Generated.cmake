# The sources that the build writes.

foreach(name dictionary format_names)
    add_custom_command(
        OUTPUT ${RL_GENERATED}/builtin_${name}.c
        COMMAND ${CMAKE_COMMAND} -DNAME=rl_builtin_${name}
                -DINPUT=${PROJECT_SOURCE_DIR}/share/${name}.yaml
                -DOUTPUT=${RL_GENERATED}/builtin_${name}.c -P ${CMAKE_CURRENT_LIST_DIR}/Embed.cmake
        DEPENDS share/${name}.yaml ${CMAKE_CURRENT_LIST_DIR}/Embed.cmake
        VERBATIM)
    target_sources(rl_catalog PRIVATE ${RL_GENERATED}/builtin_${name}.c)
endforeach()

# A table, since whatever registered itself would be dropped when linking a static library. Each
# NAME.c in `folder` defines `const type <prefix>NAME`, and `table` lists them.
function(rl_generate_table layer folder header type prefix table)
    file(GLOB names CONFIGURE_DEPENDS src/${layer}/${folder}/*.c)
    list(TRANSFORM names REPLACE "^.*/(.*)\\.c$" "${prefix}\\1")
    list(SORT names)
    set(declarations "")
    set(entries "")
    foreach(name IN LISTS names)
        string(APPEND declarations "extern const ${type} ${name};\n")
        string(APPEND entries "    &${name},\n")
    endforeach()
    file(CONFIGURE OUTPUT ${RL_GENERATED}/${table}.c @ONLY CONTENT [[
/* Generated from the names of src/@layer@/@folder@. */
#include "@layer@/@header@"

#include <stddef.h>

@declarations@
const @type@ *const @table@[] = {
@entries@    NULL,
};
]])
    target_sources(rl_${layer} PRIVATE ${RL_GENERATED}/${table}.c)
endfunction()

rl_generate_table(plan steps step.h rl_step_kind rl_step_ rl_step_kinds)
rl_generate_table(format readers reader.h rl_record_format rl_format_ rl_record_formats)
rl_generate_table(collect samplers sampler.h rl_sampler rl_sampler_ rl_samplers)
