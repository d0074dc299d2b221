/* What a search gets from Python while it runs without the GIL: the time, signals and endgame tables. */
#pragma once

#include "convert.h"

#include "../endgames/prover.h"

typedef struct {
    PyThreadState *thread; /* NULL while this thread has the GIL */
    double deadline;
    PyObject *read_page;
    struct Page *pages;
} Call;

/* Reads TableSet.for_kernel, or None for no tables. The caller keeps that object alive. */
bool begin_call(Call *call, PyObject *tables, double seconds, Host *host);
void take_gil(Call *call);
/* It needs the GIL. */
void end_call(Call *call);
