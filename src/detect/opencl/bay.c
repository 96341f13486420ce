#include "detect/opencl/bay.h"

#include "base/arena.h"

#include <string.h>

cl_int rl_cl_bay_open(rl_cl_bay *out, cl_context context, cl_device_id device) {
    cl_int code = CL_SUCCESS;
    *out = (rl_cl_bay){context, .queue = rl_cl.CreateCommandQueue(context, device, 0, &code)};
    return code;
}

static void release(rl_cl_buffer *buffer, cl_command_queue queue) {
    if (buffer->mapped) {
        rl_cl.EnqueueUnmapMemObject(queue, buffer->memory, buffer->mapped, 0, NULL, NULL);
        rl_cl.Finish(queue);
    }
    if (buffer->memory)
        rl_cl.ReleaseMemObject(buffer->memory);
    *buffer = (rl_cl_buffer){0};
}

void rl_cl_bay_close(rl_cl_bay *bay) {
    rl_cl_buffer *buffers[] = {&bay->outgoing, &bay->incoming,  &bay->values, &bay->changes,
                               &bay->scaled,   &bay->distances, &bay->peaks};
    for (size_t i = 0; i < RL_COUNT_OF(buffers); i++)
        release(buffers[i], bay->queue);
    if (bay->queue)
        rl_cl.ReleaseCommandQueue(bay->queue);
}

/* Host memory comes from the driver, which pins it: only then can it copy while kernels run. */
static cl_int reserve(rl_cl_buffer *buffer, const rl_cl_bay *bay, size_t bytes, bool is_on_host) {
    if (bytes <= buffer->bytes)
        return CL_SUCCESS;
    release(buffer, bay->queue);
    cl_int code = CL_SUCCESS;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (is_on_host ? CL_MEM_ALLOC_HOST_PTR : 0);
    buffer->memory = rl_cl.CreateBuffer(bay->context, flags, bytes, NULL, &code);
    if (code == CL_SUCCESS && is_on_host)
        buffer->mapped =
            rl_cl.EnqueueMapBuffer(bay->queue, buffer->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                   0, bytes, 0, NULL, NULL, &code);
    if (code == CL_SUCCESS)
        buffer->bytes = bytes;
    return code;
}

static size_t parts_of(size_t whole, size_t part) {
    return (whole + part - 1) / part;
}

static size_t group_count(const rl_cl_bay *bay) {
    return parts_of((size_t)rl_box_points(bay->slab), RL_CL_GROUP_POINTS);
}

static size_t peak_bytes(size_t count) {
    return count * RL_DETECTOR_COUNT * sizeof(rl_cl_peak);
}

static size_t value_bytes(const rl_cl_bay *bay, const rl_rules *rules, int versions) {
    return (size_t)(versions * rl_box_points(bay->frame)) * rl_field_type_size(rules->grid.type);
}

static void describe(rl_cl_bay *bay, const rl_rules *rules, rl_box slab) {
    rl_cl_task *task = &bay->task;
    *task = (rl_cl_task){
        .scale = rules->scale,
        .low = rules->low,
        .high = rules->high,
        .inverse = rules->inverse,
        .gain = rules->gain,
        .fill = rules->fill,
        .history = rules->history,
        .is_nan_fill = rules->is_nan_fill,
        .is_line = rules->grid.dimensions == 1,
        .looks_across = rules->looks_across,
        .detectors = rules->detectors,
        .serial = task->serial + 1,
    };
    bay->slab = slab;
    for (int axis = 0; axis < RL_AXES; axis++) {
        int64_t low = slab.low[axis] - rules->halo[axis],
                high = slab.high[axis] + rules->halo[axis];
        if (!rules->wraps[axis]) {
            low = low > 0 ? low : 0;
            high = high < rules->grid.shape[axis] ? high : rules->grid.shape[axis];
        }
        bay->frame.low[axis] = low;
        bay->frame.high[axis] = high;
        task->frame[axis] = (int)(high - low);
        task->slab[axis] = (int)(slab.high[axis] - slab.low[axis]);
        task->start[axis] = (int)(slab.low[axis] - low);
    }
}

cl_int rl_cl_bay_assign(rl_cl_bay *bay, const rl_rules *rules, rl_box slab) {
    describe(bay, rules, slab);
    size_t versions = value_bytes(bay, rules, 1 + rules->history);
    size_t changes = rl_rules_run(rules, RL_DETECT_PREDICT) ? value_bytes(bay, rules, 1) : 0;
    size_t doubles = rl_rules_run(rules, RL_DETECT_SLOM)
                         ? (size_t)rl_box_points(bay->frame) * sizeof(double)
                         : 0;
    size_t peaks = peak_bytes(group_count(bay));
    const struct {
        rl_cl_buffer *buffer;
        size_t bytes;
        bool is_on_host;
    } needs[] = {
        {&bay->outgoing, versions, true}, {&bay->incoming, peaks, true},
        {&bay->values, versions, false},  {&bay->changes, changes, false},
        {&bay->scaled, doubles, false},   {&bay->distances, doubles, false},
        {&bay->peaks, peaks, false},
    };
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; code == CL_SUCCESS && i < RL_COUNT_OF(needs); i++)
        code = reserve(needs[i].buffer, bay, needs[i].bytes, needs[i].is_on_host);
    if (code == CL_SUCCESS)
        memset(bay->incoming.mapped, 0, peaks);
    return code;
}

static cl_event *next_event(rl_cl_bay *bay) {
    return &bay->events[bay->event_count];
}

/* Keeps next_event, if the command was taken. */
static cl_int enqueued(rl_cl_bay *bay, cl_int code) {
    bay->event_count += code == CL_SUCCESS;
    return code;
}

static cl_int enqueue_kernel(rl_cl_bay *bay, const rl_cl_program *program, rl_cl_kernel which) {
    /* What each takes after the task. */
    const rl_cl_buffer *const buffers[RL_CL_KERNELS][5] = {
        [RL_CL_PREPARE] = {&bay->values, &bay->changes, &bay->scaled},
        [RL_CL_MEASURE] = {&bay->scaled, &bay->distances},
        [RL_CL_JUDGE] = {&bay->values, &bay->changes, &bay->distances, &bay->peaks},
    };
    cl_kernel kernel = program->kernels[which];
    cl_uint position = 0;
    cl_int code = rl_cl.SetKernelArg(kernel, position++, sizeof bay->task, &bay->task);
    for (const rl_cl_buffer *const *next = buffers[which]; code == CL_SUCCESS && *next; next++)
        code = rl_cl.SetKernelArg(kernel, position++, sizeof(cl_mem), &(*next)->memory);
    if (code == CL_SUCCESS && which == RL_CL_JUDGE)
        code = rl_cl.SetKernelArg(kernel, position, peak_bytes(program->group_items), NULL);
    if (code != CL_SUCCESS)
        return code;

    size_t groups = which == RL_CL_JUDGE
                        ? group_count(bay)
                        : parts_of((size_t)rl_box_points(bay->frame), program->group_items);
    size_t items = groups * program->group_items;
    return enqueued(bay,
                    rl_cl.EnqueueNDRangeKernel(bay->queue, kernel, 1, NULL, &items,
                                               &program->group_items, 0, NULL, next_event(bay)));
}

cl_int rl_cl_bay_launch(rl_cl_bay *bay, const rl_cl_program *program, const rl_rules *rules) {
    bool has_slom = rl_rules_run(rules, RL_DETECT_SLOM);
    cl_int code =
        enqueued(bay, rl_cl.EnqueueWriteBuffer(bay->queue, bay->values.memory, CL_FALSE, 0,
                                               value_bytes(bay, rules, 1 + rules->history),
                                               bay->outgoing.mapped, 0, NULL, next_event(bay)));
    if (code == CL_SUCCESS && (has_slom || rl_rules_run(rules, RL_DETECT_PREDICT)))
        code = enqueue_kernel(bay, program, RL_CL_PREPARE);
    if (code == CL_SUCCESS && has_slom)
        code = enqueue_kernel(bay, program, RL_CL_MEASURE);
    if (code == CL_SUCCESS)
        code = enqueue_kernel(bay, program, RL_CL_JUDGE);
    if (code == CL_SUCCESS)
        code =
            enqueued(bay, rl_cl.EnqueueReadBuffer(bay->queue, bay->peaks.memory, CL_FALSE, 0,
                                                  peak_bytes(group_count(bay)),
                                                  bay->incoming.mapped, 0, NULL, next_event(bay)));
    return code == CL_SUCCESS ? rl_cl.Flush(bay->queue) : code;
}

/* A queue may go on past a command that failed, so each command's own event is asked. */
static cl_int await(rl_cl_bay *bay) {
    cl_int code = rl_cl.WaitForEvents(bay->event_count, bay->events);
    if (code != CL_SUCCESS)
        rl_cl.Finish(bay->queue); /* so that none still uses the buffers */
    while (bay->event_count > 0)
        rl_cl.ReleaseEvent(bay->events[--bay->event_count]);
    return code;
}

static void raise_to(rl_finding *highest, const rl_cl_bay *bay, rl_cl_peak peak) {
    int64_t at[RL_AXES];
    for (int axis = 0; axis < RL_AXES; axis++) {
        at[axis] = bay->slab.low[axis] + peak.point % bay->task.slab[axis];
        peak.point /= bay->task.slab[axis];
    }
    rl_finding_raise(highest, peak.score, at);
}

cl_int rl_cl_bay_collect(rl_finding highest[RL_DETECTOR_COUNT], rl_cl_bay *bay) {
    if (bay->event_count == 0)
        return CL_SUCCESS;
    cl_int code = await(bay);
    const rl_cl_peak *peaks = bay->incoming.mapped;
    for (size_t i = 0; code == CL_SUCCESS && i < group_count(bay) * RL_DETECTOR_COUNT; i++) {
        if (peaks[i].serial != bay->task.serial)
            return RL_CL_UNFINISHED;
        raise_to(&highest[i % RL_DETECTOR_COUNT], bay, peaks[i]);
    }
    return code;
}
