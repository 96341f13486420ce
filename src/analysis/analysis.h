/* An analysis: a named set of questions with parameters, as its YAML file has it, or a module
 * that asks its own. docs/analyses.md gives the format. It knows no catalog. */
#ifndef RL_ANALYSIS_ANALYSIS_H
#define RL_ANALYSIS_ANALYSIS_H

#include "base/text.h"

struct rl_module;
struct rl_node;

typedef enum rl_argument_kind {
    RL_ARGUMENT_FILTER, /* members of the dimension that it is named after */
    RL_ARGUMENT_COUNT,
    RL_ARGUMENT_MEASURE,
    RL_ARGUMENT_OPTION, /* of a question, such as `from`. No analysis adds one */
    RL_ARGUMENT_KINDS,
} rl_argument_kind;

extern const char *const rl_argument_kind_names[RL_ARGUMENT_KINDS];

typedef struct rl_analysis_parameter {
    const char *name;
    rl_argument_kind kind;
    bool is_required;
    const char *about, *fallback; /* either may be NULL */
} rl_analysis_parameter;

/* One way of putting a panel's question. */
typedef struct rl_phrasing {
    rl_strings
        words;       /* with $NAME for an argument, and a final '?' on a value that may be absent */
    const char *sql; /* brings its answer to the shape of the other ways'; or NULL */
} rl_phrasing;

typedef struct rl_panel {
    const char *name, *title, *about; /* the last may be NULL */
    rl_location where;
    rl_strings charts;
    RL_ARRAY(rl_phrasing) phrasings; /* the first that the catalog can answer is used */
    const char *sql;                 /* or NULL */
    rl_strings units;                /* a column, then its units */
    rl_strings keys;                 /* numbers that say what a row of the SQL is about */
    rl_strings ignores;              /* filters */
} rl_panel;

typedef struct rl_analysis {
    const char *name, *title, *about;           /* the last may be NULL */
    RL_ARRAY(rl_analysis_parameter) parameters; /* those that all have come first */
    RL_ARRAY(rl_panel) panels;
    const struct rl_module *module; /* that computes the panels, which have no phrasings; or NULL */
} rl_analysis;

/* `file` names the text in errors. It and `name` are borrowed. */
RL_MUST_CHECK rl_status rl_analysis_parse(rl_analysis *out, rl_arena *arena, const char *name,
                                          rl_slice yaml, const char *file, rl_error *err);
/* The same from a tree. `module` may be NULL. */
RL_MUST_CHECK rl_status rl_analysis_read(rl_analysis *out, rl_arena *arena, const char *name,
                                         const struct rl_module *module, const struct rl_node *root,
                                         rl_error *err);
/* NULL if it has none of that name. */
const rl_analysis_parameter *rl_analysis_parameter_named(const rl_analysis *analysis,
                                                         rl_slice name);
/* Takes a word up to its first '$' into `*before`, and gives the name after that. `data` is NULL if
 * there is none. */
rl_slice rl_take_placeholder(rl_slice *before, rl_slice *word);
bool rl_is_over_time(const char *chart);
/* Whether it could name an analysis, a panel or a parameter, and so is no path. */
bool rl_is_analysis_name(const char *name);

#endif
