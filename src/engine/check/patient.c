#include "engine/check/patient.h"

void rl_patient_warn(rl_patient *patient, const char *format, ...) {
    va_list args;
    va_start(args, format);
    rl_strings_add(patient->arena, &patient->checkup->warnings,
                   rl_vformat(patient->arena, format, args));
    va_end(args);
}

const char *rl_patient_hosts(rl_patient *patient, const char *more) {
    rl_plan_stage *stage = &patient->session.stage;
    const char *name = patient->host->name;
    const char *rows = rl_relation(stage, patient->rows);
    if (rl_step_has(patient->rows, name))
        return rl_sql(stage, "SELECT %s AS _host%s FROM %s", rl_name(stage, name), more, rows);
    const char *list = rl_name(stage, rl_sql(stage, "_list_%s", name));
    if (!*more)
        rows = rl_sql(stage, "(SELECT DISTINCT %s FROM %s)", list, rows);
    return rl_sql(stage, "SELECT %s AS _host%s FROM %s",
                  rl_say(stage, RL_SQL_EACH_MEMBER, rl_say(stage, RL_SQL_MEMBERS, list)), more,
                  rows);
}
