/* What every file of this example needs. */
#ifndef COMMON_H
#define COMMON_H

#include <racklens/error.h>

#include <math.h>
#include <mpi.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What burning adds to the temperature. */
#define HEAT_K 1500.0

enum { TEMPERATURE, FUEL, FIELDS };

static const char *const field_names[FIELDS] = {"temperature", "fuel"};
/* What burning changes each by. Errors are measured in these. */
static const double field_scales[FIELDS] = {HEAT_K, 1};

/* The versions that the reader leaves in staging, for the solver to return to. */
enum { KEPT_VERSIONS = 3 };

/* How long either program waits for the other. */
enum { PATIENCE_MS = 60000 };

/* mpiexec ends the other ranks. Unlike MPI_Abort, this lets it pass the message on first. */
__attribute__((format(printf, 1, 2))) static inline _Noreturn void die(const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "error: %s\n", message);
    _Exit(1);
}

static inline void need(rl_status status, const rl_error *err) {
    if (status != RL_OK)
        die("%s%s%s", err->message, *err->hint ? "\nhint: " : "", err->hint);
}

static inline void *zeros(int64_t count, size_t size) {
    void *memory = calloc((size_t)count, size);
    if (!memory)
        die("out of memory");
    return memory;
}

static inline double number(const char *name, const char *text, double least, double most) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        die("%s takes a number from %g to %g, not '%s'", name, least, most, text);
    return value;
}

static inline int whole_number(const char *name, const char *text, int least, int most) {
    double value = number(name, text, least, most);
    if (value != floor(value))
        die("%s takes a whole number, not '%s'", name, text);
    return (int)value;
}

/* The fields from `first` up to `end`, which is left out. */
typedef struct subset {
    int first, end;
} subset;

static inline subset subset_named(const char *name) {
    for (int field = 0; field < FIELDS; field++)
        if (strcmp(name, field_names[field]) == 0)
            return (subset){field, field + 1};
    if (strcmp(name, "all") != 0)
        die("a subset is all, temperature or fuel, not '%s'", name);
    return (subset){0, FIELDS};
}

/* From 0 up to 1, by Knuth's 64-bit congruential generator and a mix of its halves. */
static inline double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)((*state ^ *state >> 32) * 6364136223846793005U >> 11) * 0x1p-53;
}

/* Before MPI_Wait, which alone would spin on a core that the service could use. */
static inline void yield_until_done(MPI_Request request) {
    MPI_Status status;
    for (int is_done;; sched_yield()) {
        MPI_Request_get_status(request, &is_done, &status);
        if (is_done)
            return;
    }
}

/* Where that rank's share of `length` starts. */
static inline int share_start(int length, int rank, int ranks) {
    return (int)((int64_t)length * rank / ranks);
}

#endif
