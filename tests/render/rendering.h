/* Builds small tables, and catches what a renderer makes of them. */
#ifndef RL_TESTS_RENDERING_H
#define RL_TESTS_RENDERING_H

#include "render/render.h"
#include "render/sheet.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEXT(string) ((rl_cell){.text = {string, sizeof(string) - 1}})
#define NUMBER(value) ((rl_cell){.number = (value)})
#define INTEGER(value) ((rl_cell){.integer = (value)})
#define MINUTE(count) INTEGER(INT64_C(1709251200000000) + INT64_C(60000000) * (count))
#define MISSING ((rl_cell){.missing = true})

#define SHEET(arena, fields) rl_sheet_create(arena, fields, RL_COUNT_OF(fields))
#define ADD(sheet, ...)                                                                            \
    add_cells(sheet, (rl_cell[]){__VA_ARGS__}, RL_COUNT_OF(((rl_cell[]){__VA_ARGS__})))

static inline void add_cells(rl_sheet *sheet, const rl_cell *cells, size_t count) {
    for (size_t i = 0; i < count; i++)
        rl_sheet_add(sheet, cells[i]);
}

/* The renderer must end with `expected`. */
static inline const char *attempt(rl_renderer *renderer, rl_sheet *sheet, rl_render_options options,
                                  rl_status expected) {
    char *data = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&data, &length);
    rl_status status = renderer(file, &sheet->cursor, &options, NULL);
    fclose(file);
    const char *text = rl_copy(sheet->arena, (rl_slice){data, length});
    free(data);
    assert_int_equal(status, expected);
    return text;
}

static inline const char *render(rl_renderer *renderer, rl_sheet *sheet,
                                 rl_render_options options) {
    return attempt(renderer, sheet, options, RL_OK);
}

/* The tests of a group share one arena, as their state. */
static inline int create_arena(void **state) {
    static rl_arena arena;
    *state = &arena;
    return 0;
}

static inline int release_arena(void **state) {
    rl_arena_release(*state);
    return 0;
}

#endif
