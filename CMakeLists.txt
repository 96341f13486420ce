cmake_minimum_required(VERSION 3.21)
project(racklens VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Ask questions of a computing centre's monitoring files")

option(RACKLENS_WERROR "Treat warnings as errors" OFF)
option(RACKLENS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(RACKLENS_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(RACKLENS_FUZZ "Build the libFuzzer targets, and instrument for them (needs clang)" OFF)
option(BUILD_TESTING "Build the tests, benchmarks and examples (needs cmocka)" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Fused multiply-add would make the last digit of an answer depend on the processor.
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -ffp-contract=off)
if(RACKLENS_WERROR)
    add_compile_options(-Werror)
endif()
if(RACKLENS_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    add_compile_options(${sanitizers} -fno-omit-frame-pointer)
    add_link_options(${sanitizers})
endif()
if(RACKLENS_SANITIZE_THREADS)
    # It cannot follow a fence, so GCC's warning of one is an error.
    add_compile_options(-fsanitize=thread -Werror=tsan)
    add_link_options(-fsanitize=thread)
endif()
if(RACKLENS_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Adios.cmake)
include(cmake/Layers.cmake)
include(cmake/Generated.cmake)
include(cmake/Page.cmake)
include(cmake/Modules.cmake)

# These work on whole batches, in loops that GCC vectorises and unrolls only when asked.
file(GLOB_RECURSE batch_sources src/kernel/*.c src/parquet/*.c src/store/slab*.c)
set_source_files_properties(${batch_sources} src/base/time.c src/db/cell_functions.c
    src/source/parquet_samples.c src/source/stored_cells.c
    PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

add_executable(racklens $<TARGET_OBJECTS:rl_cli>)
target_link_libraries(racklens PRIVATE rl_cli)

add_executable(racklens-agent $<TARGET_OBJECTS:rl_agent>)
target_link_libraries(racklens-agent PRIVATE rl_agent)

# Public functions are defined in several layers, and a linker takes from an archive only what is
# called, so the shared library is made of the layers' objects.
add_library(libracklens SHARED)
rl_layer_closure(library_layers api)
foreach(layer IN LISTS library_layers)
    target_sources(libracklens PRIVATE $<TARGET_OBJECTS:rl_${layer}>)
    target_link_libraries(libracklens PRIVATE ${RL_LIBRARIES_${layer}})
endforeach()
target_include_directories(libracklens INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(libracklens PRIVATE LINKER:--no-undefined)
set_target_properties(libracklens PROPERTIES
    OUTPUT_NAME racklens VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

include(cmake/Ftb.cmake)
include(cmake/Stage.cmake)
include(cmake/Python.cmake)
include(cmake/Manual.cmake)
include(cmake/Install.cmake)
include(cmake/Packages.cmake)

if(BUILD_TESTING)
    enable_testing()
    include(cmake/StageExamples.cmake)
    include(cmake/Tests.cmake)
endif()
