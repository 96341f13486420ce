#include "flame.h"

/* Lengths are in cells and times in steps. A flat flame is DIFFUSIVITY / FLAME_SPEED thick. */
#define COLD_K 300.0
#define DIFFUSIVITY 0.05
#define FLAME_SPEED 0.012
#define FLOW_SPEED 0.04
#define LEWIS 0.8
#define ZELDOVICH 6.0

#define BURNT_K (COLD_K + HEAT_K)
#define ACTIVATION_K (ZELDOVICH * BURNT_K * BURNT_K / HEAT_K)
#define BURNT_RATE (ZELDOVICH * ZELDOVICH * FLAME_SPEED * FLAME_SPEED / (2 * LEWIS * DIFFUSIVITY))

enum { SPARKS = 4 };

static int64_t plane_points(const flame *f) {
    return (int64_t)f->side * f->side;
}

static double *make_slab(const flame *f) {
    return (double *)zeros(f->points + 2 * plane_points(f), sizeof(double)) + plane_points(f);
}

/* How much of the gas at that point has burnt, in smooth balls around the sparks. */
static double burnt_share(const flame *f, double sparks[SPARKS][3], const int at[3]) {
    double unburnt = 1;
    for (int i = 0; i < SPARKS; i++) {
        double square = 0;
        for (int axis = 0; axis < 3; axis++) /* a chord, which has no kink across the box */
            square += pow(sin(M_PI * (at[axis] - sparks[i][axis]) / f->side) * f->side / M_PI, 2);
        double radius = f->side / 5.5, beyond = (square - radius * radius) / (2 * radius);
        unburnt *= (1 + tanh(beyond / 4)) / 2;
    }
    return 1 - unburnt;
}

static void mix_and_light(flame *f, uint64_t seed) {
    double sparks[SPARKS][3];
    for (int i = 0; i < SPARKS; i++)
        for (int axis = 0; axis < 3; axis++)
            sparks[i][axis] = f->side * uniform(&seed);
    int n = f->side, shift = (int)(n * uniform(&seed));
    for (int64_t i = 0; i < f->points; i++) {
        int x = (int)(i % n), y = (int)(i / n % n), z = f->first + (int)(i / n / n);
        double fuel = 1 + 0.15 * f->sines[(x + 2 * y + shift) % n] * f->cosines[(y + 2 * z) % n];
        double burnt = fuel * burnt_share(f, sparks, (int[]){x, y, z});
        f->fields[TEMPERATURE][i] = COLD_K + HEAT_K * burnt;
        f->fields[FUEL][i] = fuel - burnt;
    }
}

flame flame_light(int side, uint64_t seed) {
    flame f = {.side = side};
    MPI_Comm_rank(MPI_COMM_WORLD, &f.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &f.ranks);
    if (f.ranks > side)
        die("%d ranks cannot share %d planes", f.ranks, side);
    f.first = share_start(side, f.rank, f.ranks);
    f.planes = share_start(side, f.rank + 1, f.ranks) - f.first;
    f.points = f.planes * plane_points(&f);
    for (int field = 0; field < FIELDS; field++) {
        f.fields[field] = make_slab(&f);
        f.scratch[0][field] = make_slab(&f);
        f.scratch[1][field] = make_slab(&f);
    }
    f.sines = zeros(side, sizeof(double));
    f.cosines = zeros(side, sizeof(double));
    for (int i = 0; i < side; i++) {
        f.sines[i] = sin(2 * M_PI * i / side);
        f.cosines[i] = cos(2 * M_PI * i / side);
    }
    mix_and_light(&f, seed);
    return f;
}

void flame_free(flame *f) {
    for (int field = 0; field < FIELDS; field++) {
        free(f->fields[field] - plane_points(f));
        free(f->scratch[0][field] - plane_points(f));
        free(f->scratch[1][field] - plane_points(f));
    }
    free(f->sines);
    free(f->cosines);
}

static void exchange_planes(const flame *f, double *const slabs[FIELDS]) {
    enum { MESSAGES = 4 * FIELDS };
    int plane = (int)plane_points(f);
    int below = (f->rank + f->ranks - 1) % f->ranks, above = (f->rank + 1) % f->ranks;
    MPI_Request requests[MESSAGES], *next = requests;
    for (int field = 0; field < FIELDS; field++) {
        double *first = slabs[field], *last = first + f->points - plane;
        int down = 2 * field, up = down + 1;
        MPI_Irecv(last + plane, plane, MPI_DOUBLE, above, down, MPI_COMM_WORLD, next++);
        MPI_Irecv(first - plane, plane, MPI_DOUBLE, below, up, MPI_COMM_WORLD, next++);
        MPI_Isend(first, plane, MPI_DOUBLE, below, down, MPI_COMM_WORLD, next++);
        MPI_Isend(last, plane, MPI_DOUBLE, above, up, MPI_COMM_WORLD, next++);
    }
    for (int i = 0; i < MESSAGES; i++)
        yield_until_done(requests[i]);
    MPI_Status statuses[MESSAGES];
    MPI_Waitall(MESSAGES, requests, statuses);
}

/* The way from a point to its two neighbours along an axis, and the gas's speed along it. */
typedef struct heading {
    int64_t back, on;
    double speed;
} heading;

static inline heading head(int at, int side, int64_t stride, double speed) {
    return (heading){at == 0 ? (side - 1) * stride : -stride,
                     at == side - 1 ? (1 - side) * stride : stride, FLOW_SPEED * speed};
}

/* No speed varies along its own axis, so central differences lose nothing of what they carry. */
static inline double carry(const double *p, heading h, double diffusivity) {
    return diffusivity * (p[h.back] + p[h.on] - 2 * *p) - h.speed * (p[h.on] - p[h.back]) / 2;
}

static inline double transport(const double *p, const heading h[3], double diffusivity) {
    return carry(p, h[0], diffusivity) + carry(p, h[1], diffusivity) + carry(p, h[2], diffusivity);
}

/* One of Euler's steps from `from`, blended with the share `kept` of the step's first state. */
static void blend_step(const flame *f, double *const to[FIELDS], double *const from[FIELDS],
                       double kept) {
    exchange_planes(f, from);
    const double *sines = f->sines, *cosines = f->cosines;
    int n = f->side;
    int64_t i = 0;
    for (int z = f->first; z < f->first + f->planes; z++)
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++, i++) {
                heading h[3] = {
                    head(x, n, 1, sines[z] + cosines[y]),
                    head(y, n, n, sines[x] + cosines[z]),
                    {-plane_points(f), plane_points(f), FLOW_SPEED * (sines[y] + cosines[x])}};
                const double *t = from[TEMPERATURE] + i, *fuel = from[FUEL] + i;
                double burns = BURNT_RATE * *fuel * exp(ACTIVATION_K / BURNT_K - ACTIVATION_K / *t);
                double next_t = *t + transport(t, h, DIFFUSIVITY) + HEAT_K * burns;
                double next_fuel = *fuel + transport(fuel, h, DIFFUSIVITY / LEWIS) - burns;
                to[TEMPERATURE][i] = kept * f->fields[TEMPERATURE][i] + (1 - kept) * next_t;
                to[FUEL][i] = kept * f->fields[FUEL][i] + (1 - kept) * next_fuel;
            }
}

/* Shu and Osher's Runge-Kutta method of the third order. */
void flame_advance(flame *f) {
    blend_step(f, f->scratch[0], f->fields, 0);
    blend_step(f, f->scratch[1], f->scratch[0], 3.0 / 4);
    blend_step(f, f->fields, f->scratch[1], 1.0 / 3);
    f->step++;
}

double flame_enthalpy(const flame *f) {
    double own = 0, all;
    for (int64_t i = 0; i < f->points; i++)
        own += f->fields[TEMPERATURE][i] / HEAT_K + f->fields[FUEL][i];
    MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

void flame_say(const flame *f, const char *format, ...) {
    if (f->rank != 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    printf("step %ld: ", (long)f->step);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}
