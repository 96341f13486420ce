#include "detect/device.h"

#include "detect/opencl/bay.h"
#include "detect/opencl/choice.h"
#include "detect/reader.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { BAYS = 2 };

struct rl_device {
    rl_cl_choice choice;
    cl_context context;
    rl_cl_program programs[RL_FIELD_F64 + 1]; /* each built at its first use */
    rl_cl_bay bays[BAYS];
};

static const char *cause_of(cl_int code) {
    switch (code) {
    case CL_DEVICE_NOT_AVAILABLE:
        return "it is not available";
    case CL_COMPILER_NOT_AVAILABLE:
    case CL_BUILD_PROGRAM_FAILURE:
        return "it cannot compile the kernels";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
    case CL_OUT_OF_HOST_MEMORY:
        return "out of memory";
    case CL_OUT_OF_RESOURCES:
        return "out of resources";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
    case RL_CL_UNFINISHED:
        return "it did not finish its work";
    default:
        return "its driver refused a call";
    }
}

static rl_status outcome(const rl_device *device, cl_int code, rl_error *err) {
    if (code == CL_SUCCESS)
        return RL_OK;
    rl_error_set(err, RL_ERR_SYSTEM, NULL, "the OpenCL device '%s' failed: %s (error %d)",
                 device->choice.name, cause_of(code), code);
    rl_error_hint(err, "the path 'auto' gives the same findings without it");
    return RL_ERR_SYSTEM;
}

static rl_status connect_to(rl_device *device, rl_error *err) {
    rl_cl_choice *choice = &device->choice;
    rl_status status = rl_cl_choose(choice, err);
    if (status != RL_OK)
        return status;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)choice->platform, 0};
    cl_int code = CL_SUCCESS;
    device->context = rl_cl.CreateContext(properties, 1, &choice->device, NULL, NULL, &code);
    for (int i = 0; code == CL_SUCCESS && i < BAYS; i++)
        code = rl_cl_bay_open(&device->bays[i], device->context, choice->device);
    return outcome(device, code, err);
}

/* A driver starts threads, which inherit the mask, and so take none of the program's signals. PoCL
 * also replaces this thread's signal stack, which the old one's owner would free as it ends. */
static rl_status connect_guardedly(rl_device *device, rl_error *err) {
    sigset_t all, mask;
    stack_t stack;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    sigaltstack(NULL, &stack);
    rl_status status = connect_to(device, err);
    sigaltstack(&stack, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return status;
}

rl_status rl_device_open(rl_device **out, rl_error *err) {
    *out = NULL;
    rl_device *device = calloc(1, sizeof *device);
    if (!device)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory for an OpenCL device");

    rl_status status = connect_guardedly(device, err);
    if (status == RL_OK)
        *out = device;
    else
        rl_device_close(device);
    return status;
}

void rl_device_close(rl_device *device) {
    if (!device)
        return;
    for (int i = 0; i < BAYS; i++)
        rl_cl_bay_close(&device->bays[i]);
    rl_cl_program_release(&device->programs[RL_FIELD_F32]);
    rl_cl_program_release(&device->programs[RL_FIELD_F64]);
    if (device->context)
        rl_cl.ReleaseContext(device->context);
    free(device);
}

static rl_status ensure_program(rl_device *device, rl_field_type type, rl_error *err) {
    if (device->programs[type].program)
        return RL_OK;
    char complaint[sizeof err->hint];
    cl_int code = rl_cl_program_build(&device->programs[type], complaint, sizeof complaint,
                                      device->context, device->choice.device, type);
    rl_status status = outcome(device, code, err);
    if (complaint[0])
        rl_error_hint(err, "its compiler says: %s", complaint);
    return status;
}

/* Copies a box that may reach round the grid. False if the reader lacks some of it. */
static bool copy_frame(char *out, rl_row_reader *reader, rl_box frame) {
    const rl_grid *grid = &reader->field->grid;
    int64_t width = frame.high[0] - frame.low[0];
    size_t row_bytes = (size_t)width * rl_field_type_size(grid->type);
    for (int64_t z = frame.low[2]; z < frame.high[2]; z++)
        for (int64_t y = frame.low[1]; y < frame.high[1]; y++, out += row_bytes) {
            const int64_t at[RL_AXES] = {frame.low[0], rl_wrapped(y, grid->shape[1]),
                                         rl_wrapped(z, grid->shape[2])};
            reader->spare = out;
            if (!rl_row_reader_assemble(reader, at, width))
                return false;
        }
    return true;
}

static rl_status load(const rl_cl_bay *bay, const rl_check *check, const rl_rules *rules,
                      rl_error *err) {
    size_t bytes = (size_t)rl_box_points(bay->frame) * rl_field_type_size(rules->grid.type);
    char *out = bay->outgoing.mapped;
    for (int version = 0; version <= rules->history; version++, out += bytes) {
        rl_row_reader reader = {.field = version ? check->earlier[version - 1] : check->field};
        if (!copy_frame(out, &reader, bay->frame))
            return rl_rules_fail_lacking(rules, version, reader.lacking, err);
    }
    return RL_OK;
}

static rl_status start(rl_device *device, rl_cl_bay *bay, const rl_check *check,
                       const rl_rules *rules, rl_box slab, rl_error *err) {
    const rl_cl_program *program = &device->programs[rules->grid.type];
    rl_status status = outcome(device, rl_cl_bay_assign(bay, rules, slab), err);
    if (status == RL_OK)
        status = load(bay, check, rules, err);
    return status == RL_OK ? outcome(device, rl_cl_bay_launch(bay, program, rules), err) : status;
}

rl_status rl_device_run(rl_finding highest[RL_DETECTOR_COUNT], rl_device *device,
                        const rl_check *check, const rl_rules *rules, rl_slabs *slabs,
                        rl_error *err) {
    rl_status status = ensure_program(device, rules->grid.type, err);
    /* A slab is taken only once a bay is free for it, since a thread might be free sooner. */
    for (int turn = 0; status == RL_OK; turn = (turn + 1) % BAYS) {
        rl_cl_bay *bay = &device->bays[turn];
        rl_box slab;
        status = outcome(device, rl_cl_bay_collect(highest, bay), err);
        if (status != RL_OK || !rl_slabs_take(&slab, slabs))
            break;
        status = start(device, bay, check, rules, slab, err);
    }
    for (int i = 0; i < BAYS; i++) {
        cl_int code = rl_cl_bay_collect(highest, &device->bays[i]);
        if (status == RL_OK)
            status = outcome(device, code, err);
    }
    return status;
}
