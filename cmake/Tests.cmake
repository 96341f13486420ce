# Unit tests, benchmarks, examples, and the check that each public header compiles alone.

rl_outside_package(cmocka cmocka)

# tests/<layer>/<name>.c becomes the target <layer>_<name>, at tests/<layer>/<name> in the build.
function(rl_layer_program out layer source)
    cmake_path(GET source STEM name)
    set(target ${layer}_${name})
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE rl_${layer} ${RL_LIBRARIES_${layer}})
    target_include_directories(${target} PRIVATE tests)
    target_compile_definitions(${target} PRIVATE RL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY tests/${layer})
    set(${out} ${target} PARENT_SCOPE)
endfunction()

add_custom_target(benchmarks)
foreach(layer IN LISTS RL_LAYERS)
    file(GLOB tests CONFIGURE_DEPENDS tests/${layer}/*_test.c)
    foreach(source IN LISTS tests)
        rl_layer_program(target ${layer} ${source})
        target_link_libraries(${target} PRIVATE outside::cmocka)
        add_test(NAME ${target} COMMAND ${target})
        set_tests_properties(${target} PROPERTIES TIMEOUT 600)
    endforeach()

    file(GLOB benchmarks CONFIGURE_DEPENDS tests/${layer}/*_bench.c)
    foreach(source IN LISTS benchmarks)
        rl_layer_program(target ${layer} ${source})
        add_dependencies(benchmarks ${target})
    endforeach()
endforeach()

# What the samplers' end-to-end tests need.
rl_layer_program(target collect tests/collect/sample_on_demand.c)
add_library(mock_nvml SHARED tests/collect/mock_nvml.c)
set_target_properties(mock_nvml PROPERTIES
    OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY tests/collect)

# What `./run bench stage quality` flips bits with.
rl_layer_program(target train bench/stage/flips.c)
add_dependencies(benchmarks ${target})

# The agent's clients as a program.
rl_layer_program(target event tests/event/client.c)

# A herald as a program.
rl_layer_program(target verdict tests/verdict/tell.c)

# The faults that the run under ThreadSanitizer must notice.
add_executable(threads_plant tests/threads/plant.c)
target_link_libraries(threads_plant PRIVATE rl_db ${RL_LIBRARIES_db})
set_target_properties(threads_plant PROPERTIES
    OUTPUT_NAME plant RUNTIME_OUTPUT_DIRECTORY tests/threads)

# What the store's end-to-end tests preload. It comes before a sanitizer's own library.
add_library(store_faulty_disk MODULE tests/store/faulty_disk.c)
target_compile_definitions(store_faulty_disk PRIVATE _GNU_SOURCE)
target_compile_options(store_faulty_disk PRIVATE -fno-sanitize=all)
target_link_options(store_faulty_disk PRIVATE -fno-sanitize=all)
target_link_libraries(store_faulty_disk PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(store_faulty_disk PROPERTIES C_VISIBILITY_PRESET default
    PREFIX "" OUTPUT_NAME faulty_disk LIBRARY_OUTPUT_DIRECTORY tests/store)

# tests/fuzz/<name>_fuzz.c. Without libFuzzer they are only compiled, for the warnings and linters.
add_custom_target(fuzzers)
file(GLOB fuzzers CONFIGURE_DEPENDS tests/fuzz/*_fuzz.c)
foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM name)
    if(RACKLENS_FUZZ)
        add_executable(${name} ${source})
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(${name} OBJECT ${source})
    endif()
    target_link_libraries(${name} PRIVATE rl_bridge rl_notice rl_spark rl_collect
                          rl_backplane rl_ftb rl_add rl_ingest rl_hadoop rl_depot rl_train)
    target_include_directories(${name} PRIVATE tests)
    target_compile_definitions(${name} PRIVATE RL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_dependencies(fuzzers ${name})
endforeach()

# examples/<name>.c sees only what an installed racklens offers.
file(GLOB examples CONFIGURE_DEPENDS examples/*.c)
foreach(source IN LISTS examples)
    cmake_path(GET source STEM name)
    add_executable(example_${name} ${source})
    target_link_libraries(example_${name} PRIVATE libracklens)
    set_target_properties(example_${name} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY examples)
endforeach()

add_library(public_headers OBJECT)
target_include_directories(public_headers PRIVATE include)
target_compile_options(public_headers PRIVATE -Wpedantic)
set_target_properties(public_headers PROPERTIES C_EXTENSIONS OFF)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include include/racklens/*.h)
foreach(header IN LISTS headers)
    file(CONFIGURE OUTPUT ${RL_GENERATED}/${header}.c CONTENT "#include <${header}>\n")
    target_sources(public_headers PRIVATE ${RL_GENERATED}/${header}.c)
endforeach()
