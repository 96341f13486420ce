/* The arithmetic of ../README.md, to the bit. It is compiled after task.h, with the definitions
 * that program.c gives: `real`, the detectors' numbers, and the constants of rules.h. A NaN is an
 * absent point. */

#define RUNS(task, detector) (((task)->detectors >> (detector)) & 1)

/* A point of the frame. */
typedef struct place {
    int at[3];
    int index;
} place;

static int points_of(const int *lengths) {
    return lengths[0] * lengths[1] * lengths[2];
}

static place place_of(const rl_cl_task *task, int x, int y, int z) {
    return (place){{x, y, z}, x + task->frame[0] * (y + task->frame[1] * z)};
}

static place in_frame(const rl_cl_task *task, int index) {
    int row = index / task->frame[0];
    return place_of(task, index % task->frame[0], row % task->frame[1], row / task->frame[1]);
}

static place in_slab(const rl_cl_task *task, int index) {
    int row = index / task->slab[0];
    return place_of(task, task->start[0] + index % task->slab[0],
                    task->start[1] + row % task->slab[1], task->start[2] + row / task->slab[1]);
}

/* The index of the point that many steps along an axis, or -1 if it is off the frame. */
static int beside(const rl_cl_task *task, place p, int axis, int steps) {
    int stride = axis == 0 ? 1 : axis == 1 ? task->frame[0] : task->frame[0] * task->frame[1];
    int at = p.at[axis] + steps;
    return at >= 0 && at < task->frame[axis] ? p.index + steps * stride : -1;
}

static bool is_present(const rl_cl_task *task, real x) {
    return isfinite(x) && x != (real)task->fill;
}

/* The versions of one point, the judged one first. False if it is absent in any. */
static bool read_versions(real *x, const rl_cl_task *task, global const real *values, int index) {
    bool is_always_present = true;
    for (int version = 0; version <= task->history; version++) {
        x[version] = values[version * points_of(task->frame) + index];
        is_always_present &= is_present(task, x[version]);
    }
    return is_always_present;
}

static real leftover(const real *x, int order) {
    switch (order) {
    case 0:
        return x[0];
    case 1:
        return x[0] - x[1];
    case 2:
        return (x[0] - x[1]) - (x[1] - x[2]);
    default:
        return (x[0] - x[3]) - 3 * (x[1] - x[2]);
    }
}

/* Unlike clamp, it leaves a NaN as it is. */
static double within(double value, double most) {
    return value > most ? most : value < -most ? -most : value;
}

/* A device need not round a quotient of floats correctly. One of doubles it must, and that has the
 * digits to be rounded again without harm. */
static real quotient(real a, real b) {
    return (real)((double)a / (double)b);
}

/* SLOM's v and predict's w, over the frame. */
kernel void prepare(rl_cl_task task, global const real *values, global real *changes,
                    global double *scaled) {
    int index = get_global_id(0);
    if (index >= points_of(task.frame))
        return;
    real x[VERSIONS];
    bool is_always_present = read_versions(x, &task, values, index);
    if (RUNS(&task, SLOM))
        scaled[index] = is_present(&task, x[0]) ? within(x[0] / task.scale, SLOM_MOST) : NAN;
    if (RUNS(&task, PREDICT)) {
        real w = leftover(x, task.history) * (real)task.inverse;
        changes[index] = is_always_present ? within(w, PREDICT_MOST) : NAN;
    }
}

enum { NEIGHBOURS = 6 };

/* In SLOM's order. A line has its second neighbours in the place of a second axis. */
static double neighbour(const rl_cl_task *task, global const double *all, place p, int q) {
    int side = q % 2 ? 1 : -1;
    int index =
        task->is_line && q / 2 == 1 ? beside(task, p, 0, 2 * side) : beside(task, p, q / 2, side);
    return index < 0 ? NAN : all[index];
}

/* SLOM's d. It is wrong at the edge of a halo, where no score needs it. */
kernel void measure(rl_cl_task task, global const double *scaled, global double *distances) {
    int index = get_global_id(0);
    if (index >= points_of(task.frame))
        return;
    place p = in_frame(&task, index);
    double v = scaled[index], sum = 0, largest = 0;
    int n = 0;
#pragma unroll
    for (int q = 0; q < NEIGHBOURS; q++) {
        double term = fabs(v - neighbour(&task, scaled, p, q));
        if (isnan(term))
            continue;
        sum += term < largest ? term : largest;
        largest = term > largest ? term : largest;
        n++;
    }
    distances[index] = isnan(v) ? NAN : n > 1 ? sum / (n - 1) : largest;
}

static double slom(const rl_cl_task *task, global const double *distances, place p) {
    double d = distances[p.index], others[NEIGHBOURS], sum = 0;
    int n = 0;
#pragma unroll
    for (int q = 0; q < NEIGHBOURS; q++) {
        others[q] = neighbour(task, distances, p, q);
        sum += isnan(others[q]) ? 0 : others[q];
        n += !isnan(others[q]);
    }
    double mean = (sum + d) / (n + 1);
    int balance = (d > mean) - (d < mean);
#pragma unroll
    for (int q = 0; q < NEIGHBOURS; q++)
        balance += (others[q] > mean) - (others[q] < mean);
    int sway = n > 1 ? max((int)abs(balance), 1) : 1;
    return d * (sway / (max(n - 1, 1) * (1 + sum / max(n, 1))));
}

static real change(const rl_cl_task *task, global const real *changes, place p, int axis,
                   int steps) {
    int index = beside(task, p, axis, steps);
    return index < 0 ? NAN : changes[index];
}

static real predict_by_lines(const rl_cl_task *task, global const real *changes, place p) {
    real w = changes[p.index], sum = 0;
    int k = 0;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        real before = change(task, changes, p, axis, -1), after = change(task, changes, p, axis, 1);
        real near = isnan(before) ? after : before;
        real far = change(task, changes, p, axis, isnan(before) ? 2 : -2);
        if (isnan(near))
            continue;
        if (!isnan(before) && !isnan(after))
            sum += (before + after) * (real)0.5 - w;
        else
            sum += isnan(far) ? near - w : (near - w) + (near - far);
        k++;
    }
    return quotient(fabs(sum), max(k, 1));
}

/* A fit along one axis. The bend is NaN if there is none. */
typedef struct arc {
    real curve, bend, rough;
} arc;

static arc arc_along(const rl_cl_task *task, global const real *changes, place p, int axis) {
    real before = change(task, changes, p, axis, -1), after = change(task, changes, p, axis, 1);
    real back = change(task, changes, p, axis, -2), on = change(task, changes, p, axis, 2);
    real w = changes[p.index], near = before + after, bend = near - (back + on), rough = bend;
    if (isnan(bend)) {
        rough = 2 * (isnan(back) ? after - on : before - back);
        bend = rough + (isnan(back) ? after - before : before - after);
    }
    return (arc){near - (w + w), bend, fabs(rough)};
}

static real misses_across(const rl_cl_task *task, global const real *changes, place p) {
    real sum = 0;
    int k = 0;
#pragma unroll
    for (int q = 0; q < NEIGHBOURS; q++) {
        /* Its place is wrong only along the axis that is passed over. */
        place there = p;
        there.index = beside(task, p, q / 2, q % 2 ? 1 : -1);
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            if (there.index < 0 || axis == q / 2)
                continue;
            arc a = arc_along(task, changes, there, axis);
            real miss = fabs(3 * a.curve + a.bend);
            sum += isnan(miss) ? 0 : miss;
            k += !isnan(miss);
        }
    }
    return quotient(sum, max(k, 1));
}

static real predict(const rl_cl_task *task, global const real *changes, place p) {
    real curves = 0, bends = 0, roughness = 0, n = 0;
    real lowest = PREDICT_MOST, highest = -PREDICT_MOST;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        real before = change(task, changes, p, axis, -1), after = change(task, changes, p, axis, 1);
        lowest = fmin(lowest, fmin(before, after));
        highest = fmax(highest, fmax(before, after));
        arc a = arc_along(task, changes, p, axis);
        if (isnan(a.bend))
            continue;
        curves += a.curve;
        bends += a.bend;
        roughness += a.rough;
        n += 1;
    }
    if (n == 0)
        return predict_by_lines(task, changes, p);
    real unrest = (roughness + roughness) + n * (highest - lowest);
    if (task->looks_across)
        unrest += (n + n) * misses_across(task, changes, p);
    real tolerance = fmin(unrest * (real)task->gain + (real)PREDICT_CALM, n * (real)PREDICT_ROUGH);
    return quotient(fabs(3 * curves + bends), tolerance);
}

static real temporal(const rl_cl_task *task, global const real *values, int index) {
    real x[VERSIONS];
    if (!read_versions(x, task, values, index))
        return 0;
    real least = fabs(leftover(x, 1));
    for (int order = 2; order <= task->history; order++) {
        real miss = fabs(leftover(x, order));
        least = miss < least ? miss : least;
    }
    return least * (real)task->inverse;
}

static double non_finite(const rl_cl_task *task, real x) {
    bool is_fill = x == (real)task->fill || (isnan(x) && task->is_nan_fill);
    return isfinite(x) || is_fill ? 0 : INFINITY;
}

static double range(const rl_cl_task *task, real x) {
    if (!is_present(task, x))
        return 0;
    return x < task->low    ? (task->low - x) / task->scale
           : x > task->high ? (x - task->high) / task->scale
                            : 0;
}

/* A NaN never wins, and of equals the first does. */
static rl_cl_peak higher(rl_cl_peak peak, double score, int point) {
    if (score > peak.score || (score == peak.score && point < peak.point)) {
        peak.score = score;
        peak.point = point;
    }
    return peak;
}

/* Each group writes a peak for each detector. `shared` has room for that many for each item. */
kernel void judge(rl_cl_task task, global const real *values, global const real *changes,
                  global const double *distances, global rl_cl_peak *peaks,
                  local rl_cl_peak *shared) {
    const int item = get_local_id(0), items = get_local_size(0), group = get_group_id(0);
    const int end = min((group + 1) * RL_CL_GROUP_POINTS, points_of(task.slab));
    rl_cl_peak own[DETECTORS];
    for (int detector = 0; detector < DETECTORS; detector++)
        own[detector] = (rl_cl_peak){0, 0, task.serial};

    for (int i = group * RL_CL_GROUP_POINTS + item; i < end; i += items) {
        place p = in_slab(&task, i);
        if (RUNS(&task, NON_FINITE))
            own[NON_FINITE] = higher(own[NON_FINITE], non_finite(&task, values[p.index]), i);
        if (RUNS(&task, RANGE))
            own[RANGE] = higher(own[RANGE], range(&task, values[p.index]), i);
        if (RUNS(&task, SLOM))
            own[SLOM] = higher(own[SLOM], slom(&task, distances, p), i);
        if (RUNS(&task, TEMPORAL))
            own[TEMPORAL] = higher(own[TEMPORAL], temporal(&task, values, p.index), i);
        if (RUNS(&task, PREDICT))
            own[PREDICT] = higher(own[PREDICT], predict(&task, changes, p), i);
    }

    for (int detector = 0; detector < DETECTORS; detector++)
        shared[item * DETECTORS + detector] = own[detector];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int detector = item; detector < DETECTORS; detector += items) {
        rl_cl_peak peak = shared[detector];
        for (int other = 1; other < items; other++) {
            rl_cl_peak rival = shared[other * DETECTORS + detector];
            peak = higher(peak, rival.score, rival.point);
        }
        peaks[group * DETECTORS + detector] = peak;
    }
}
