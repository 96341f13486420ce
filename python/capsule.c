/* The capsule of Arrow's PyCapsule interface. Its destructor cannot be a ctypes callback, since it
 * must work while an exception is being raised and while Python is shutting down.
 *
 * The Py functions are of Python's stable ABI, and come from the interpreter that loads this
 * file. So one build serves every version, and needs no Python headers. */
#include <racklens/arrow.h>
#include <racklens/error.h>

#include <stdlib.h>

typedef struct PyObject PyObject;

/* NOLINTBEGIN(readability-identifier-naming) */
PyObject *PyCapsule_New(void *pointer, const char *name, void (*destructor)(PyObject *));
void *PyCapsule_GetPointer(PyObject *capsule, const char *name);
PyObject *PyErr_NoMemory(void);
/* NOLINTEND(readability-identifier-naming) */

static const char capsule_name[] = "arrow_array_stream";

/* A consumer that took the stream has marked it as released. */
static void destroy(PyObject *capsule) {
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, capsule_name);
    if (stream && stream->release)
        stream->release(stream);
    free(stream);
}

/* A capsule that owns an empty stream, which the caller fills in through `*out`. On failure it is
 * NULL, with Python's exception set. */
RL_API PyObject *rl_capsule_create(struct ArrowArrayStream **out) {
    *out = calloc(1, sizeof **out);
    PyObject *capsule = *out ? PyCapsule_New(*out, capsule_name, destroy) : PyErr_NoMemory();
    if (!capsule) {
        free(*out);
        *out = NULL;
    }
    return capsule;
}
