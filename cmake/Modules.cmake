# The Python that workers run goes into the program, which thus finds it wherever it is installed.

# Gives `layer` an array, `table`: the path within `root` of each file that the further arguments
# match, then its text, and at last NULL.
function(rl_embed_python layer table root)
    list(TRANSFORM ARGN PREPEND ${root}/ OUTPUT_VARIABLE patterns)
    file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/${root} ${patterns})
    set(declarations "")
    set(entries "")
    foreach(file IN LISTS files)
        string(MAKE_C_IDENTIFIER rl_text_of_${file} text)
        rl_embed(${layer} ${text} ../${root}/${file})
        string(APPEND declarations "extern const char ${text}[];\n")
        string(APPEND entries "    \"${file}\", ${text},\n")
    endforeach()
    file(CONFIGURE OUTPUT ${RL_GENERATED}/${table}.c @ONLY CONTENT [[
/* Generated from files of @root@. */
@declarations@
const char *const @table@[] = {
@entries@    0,
};
]])
    target_sources(rl_${layer} PRIVATE ${RL_GENERATED}/${table}.c)
endfunction()

rl_embed_python(worker rl_worker_runtime python
    racklens_worker/*.py racklens/modules.py racklens/_errors.py racklens/_question.py)
rl_embed(database rl_cassandra_module modules/sources/cassandra.py)
rl_embed_python(database rl_cassandra_parts share/modules/sources _cassandra/*.py)
