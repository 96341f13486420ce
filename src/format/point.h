/* One line of a metrics protocol: a name, labels, values and perhaps a time. It knows nothing of
 * files or meanings. */
#ifndef RL_FORMAT_POINT_H
#define RL_FORMAT_POINT_H

#include "base/scanner.h"

enum { RL_POINT_MAX_LABELS = 256, RL_POINT_MAX_VALUES = 10000 };

typedef struct rl_point_label {
    rl_slice name, text;
} rl_point_label;

typedef enum rl_point_type {
    RL_POINT_NUMBER,   /* in decimal, without a suffix */
    RL_POINT_BOOLEAN,  /* "1" or "0" */
    RL_POINT_STRING,   /* decoded */
    RL_POINT_NAN,      /* empty */
    RL_POINT_INFINITE, /* empty */
} rl_point_type;

typedef struct rl_point_value {
    rl_slice name, text;
    rl_point_type type;
    bool is_whole; /* a number that its writer says is an integer */
} rl_point_value;

/* Its text is decoded, and lasts as long as the line does and until the point is next cleared. */
typedef struct rl_point {
    rl_slice name;
    RL_ARRAY(rl_point_label) labels; /* sorted by name, each once */
    RL_ARRAY(rl_point_value) values; /* none if the line is blank or a comment */
    rl_slice time;                   /* an epoch number as written, or empty */
    rl_text scratch;                 /* whatever is not in the line as it stands */
} rl_point;

/* Fills `point` from a line without its line end. Fails with RL_ERR_INPUT and no location. */
typedef rl_status rl_point_parser(rl_point *point, rl_slice line, rl_error *err);

/* One point serves any number of lines, in memory that only the longest of them decides. */
rl_point *rl_point_create(rl_arena *arena);
void rl_point_clear(rl_point *point);

/* Each fails with RL_ERR_INPUT past its limit, and the first if the name is there already. */
RL_MUST_CHECK rl_status rl_point_add_label(rl_point *point, rl_point_label label, rl_error *err);
RL_MUST_CHECK rl_status rl_point_add_value(rl_point *point, rl_point_value value, rl_error *err);

/* A label's text, which is empty if the point lacks it. */
rl_slice rl_point_label_text(const rl_point *point, const char *name);
/* The same, and removes the label. */
rl_slice rl_point_take_label(rl_point *point, const char *name);

/* A copy that lasts as the point's own text does. */
rl_slice rl_point_keep(rl_point *point, rl_slice text);
/* `a`, `separator` and `b`, or just one of them if the other is empty. */
rl_slice rl_point_join(rl_point *point, rl_slice a, const char *separator, rl_slice b);
/* `text` without the backslash before each of the characters in `escapes`, where 'n', 'r' and 't'
 * stand for what they do in C. Any other backslash is itself. */
rl_slice rl_point_unescape(rl_point *point, rl_slice text, const char *escapes);
/* Steps over the string whose opening quote is next, and decodes it. False if it is not closed. */
bool rl_point_scan_string(rl_slice *out, rl_point *point, rl_scanner *s, const char *escapes);
/* Steps over a decimal number, with optional sign, fraction and exponent. Empty if there is none.
 */
rl_slice rl_point_scan_number(rl_scanner *s);
/* Fails with "expected <what>" and the text at `s`. */
RL_MUST_CHECK rl_status rl_point_expected(const rl_scanner *s, const char *what, rl_error *err);

#endif
