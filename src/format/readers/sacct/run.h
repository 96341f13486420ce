/* From the cells of sacct's line for a job to the fields of a run. */
#ifndef RL_FORMAT_SACCT_RUN_H
#define RL_FORMAT_SACCT_RUN_H

#include "format/job_log.h"
#include "format/readers/sacct/columns.h"

typedef enum rl_sacct_damage {
    RL_SACCT_SOUND,
    RL_SACCT_CUT,    /* to its column's width */
    RL_SACCT_UNSURE, /* the line can be split in another way, which changes it */
} rl_sacct_damage;

typedef struct rl_sacct_cell {
    const char *column;
    rl_slice text;
    rl_sacct_damage damage;
    bool is_quoted; /* by a spreadsheet */
} rl_sacct_cell;

/* A job or a step. Only a damaged or malformed cell that a wanted field needs spoils it. */
typedef struct rl_sacct_row {
    const rl_sacct_cell *of[RL_SACCT_ROLE_COUNT]; /* NULL where there is no such column */
    int64_t line;
} rl_sacct_row;

/* Declares the fields that rows with these columns give. */
void rl_sacct_declare(rl_job_log *log, const rl_sacct_row *row);
/* Sets a job's wanted fields, but for the memory that it used. */
void rl_sacct_give(rl_job_log *log, const rl_sacct_row *row);
/* In seconds; NaN if the row has no sound Elapsed. */
double rl_sacct_elapsed(const rl_sacct_row *row);
/* A step's peak memory in bytes, or NaN. */
double rl_sacct_peak_memory(rl_job_log *log, const rl_sacct_row *row);
/* Empty for NULL. A damaged cell spoils the row, and is empty too. */
rl_slice rl_sacct_text(rl_job_log *log, const rl_sacct_cell *cell);
/* The same, except that a name which is cut short stands as it is, with a note. */
rl_slice rl_sacct_name(rl_job_log *log, const rl_sacct_cell *cell, int64_t line);

#endif
