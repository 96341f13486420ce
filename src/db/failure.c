/* From DuckDB's messages to ours. Theirs look like this:
 *
 *     Binder Error: Referenced column "powr" not found in FROM clause!
 *     Candidate bindings: "power"
 *
 *     LINE 1: SELECT powr FROM ...
 *
 * The excerpt shows SQL that the user never wrote, so it goes. */
#include "db/internal.h"

#include <string.h>

static rl_status status_of(duckdb_error_type type) {
    switch (type) {
    case DUCKDB_ERROR_INTERRUPT:
        return RL_ERR_CANCELLED;
    case DUCKDB_ERROR_OUT_OF_MEMORY:
    case DUCKDB_ERROR_IO:
    case DUCKDB_ERROR_PERMISSION:
    case DUCKDB_ERROR_NETWORK:
    case DUCKDB_ERROR_HTTP:
    case DUCKDB_ERROR_FATAL:
    case DUCKDB_ERROR_INTERNAL:
        return RL_ERR_SYSTEM;
    default:
        return RL_ERR_INPUT;
    }
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The lines before the excerpt, trimmed, without the empty ones. */
static rl_strings split_lines(rl_arena *arena, const char *message) {
    rl_strings lines = {0};
    while (*message && !starts_with(message, "LINE ")) {
        size_t length = strcspn(message, "\n");
        rl_slice line = rl_slice_trim((rl_slice){message, length});
        if (line.length > 0)
            RL_PUSH(arena, &lines, rl_copy(arena, line));
        message += length + (message[length] == '\n');
    }
    return lines;
}

/* Skips each leading "Some Kind of Error:". */
static const char *after_kinds(const char *line) {
    static const char words[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz ";
    static const char ending[] = "Error:";
    enum { WORD_LENGTH = sizeof ending - 2, LONGEST_KIND = 32 };
    for (;;) {
        size_t length = strspn(line, words);
        if (length < WORD_LENGTH || length > LONGEST_KIND ||
            !starts_with(line + length - WORD_LENGTH, ending))
            return line;
        line += length + 1;
        line += strspn(line, " ");
    }
}

/* In the form of our own messages: no capital unless it starts an acronym, and no full stop. */
static const char *restyle(rl_arena *arena, const char *line) {
    size_t length = strlen(line);
    while (length > 0 && strchr(".!:", line[length - 1]))
        length--;
    char *fact = rl_copy(arena, (rl_slice){line, length});
    if (fact[0] >= 'A' && fact[0] <= 'Z' && fact[1] >= 'a' && fact[1] <= 'z')
        fact[0] += 'a' - 'A';
    return fact;
}

static const char *find_fact(rl_arena *arena, rl_strings lines) {
    RL_EACH (line, lines) {
        const char *fact = after_kinds(*line);
        if (*fact && !starts_with(fact, "Attempting to execute an unsuccessful"))
            return restyle(arena, fact);
    }
    return "DuckDB failed without saying why";
}

static const char *find_hint(rl_arena *arena, rl_strings lines) {
    for (size_t i = 1; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (starts_with(line, "Did you mean"))
            return restyle(arena, line);
        const char *names = starts_with(line, "Candidate") ? strchr(line, ':') : NULL;
        if (names && names[1])
            return rl_format(arena, "did you mean%s?", names + 1);
        if (names) {
            rl_strings forms = {lines.items + i + 1, lines.count - i - 1};
            return rl_format(arena, "the forms are %s", rl_join(arena, forms, "; "));
        }
    }
    return "";
}

rl_status rl_db_fail(rl_error *err, duckdb_error_type type, const char *message) {
    rl_arena scratch = {0};
    rl_strings lines = split_lines(&scratch, message ? message : "");
    const char *fact = find_fact(&scratch, lines);
    if (type == DUCKDB_ERROR_OUT_OF_MEMORY)
        fact = rl_format(&scratch, "out of memory: %s", fact);

    rl_status status = status_of(type);
    rl_error_set(err, status, NULL, "%s", fact);
    rl_error_hint(err, "%s",
                  type == DUCKDB_ERROR_OUT_OF_MEMORY
                      ? "allow more --memory, half of which is for DuckDB, or use fewer --threads"
                      : find_hint(&scratch, lines));
    rl_arena_release(&scratch);
    return status;
}
