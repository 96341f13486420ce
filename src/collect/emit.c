#include "collect/emit.h"

#include "base/digits.h"
#include "base/number.h"
#include "base/utf8.h"

#include <math.h>

enum { LONGEST_NAME = 64, LONGEST_TAG = 255 };

static void put(rl_probe *probe, const char *text) {
    rl_text_append(&probe->lines, rl_slice_of(text));
}

static void put_digits(rl_probe *probe, uint64_t number) {
    char digits[RL_NUMBER_TEXT_SIZE];
    char *end = rl_write_digits(digits, number, 1);
    rl_text_append(&probe->lines, (rl_slice){digits, (size_t)(end - digits)});
}

void rl_emit_start(rl_probe *probe, const char *measurement) {
    probe->line_start = probe->lines.length;
    probe->field_count = 0;
    put(probe, measurement);
    rl_emit_tag(probe, "cluster", rl_slice_of(probe->cluster));
    rl_emit_tag(probe, "host", rl_slice_of(probe->node));
}

void rl_emit_end(rl_probe *probe) {
    if (!probe->field_count) {
        probe->lines.length = probe->line_start;
        return;
    }
    put(probe, " ");
    put_digits(probe, (uint64_t)probe->time_us * 1000);
    put(probe, "\n");
}

static void start_tag(rl_probe *probe, const char *name) {
    put(probe, ",");
    put(probe, name);
    put(probe, "=");
}

void rl_emit_tag(rl_probe *probe, const char *name, rl_slice text) {
    if (!text.length)
        return;
    text.length = text.length < LONGEST_TAG ? text.length : LONGEST_TAG;
    size_t valid_length = rl_utf8_valid_length(text);
    char escaped[2 * LONGEST_TAG];
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c == ' ' || c == ',' || c == '=')
            escaped[length++] = '\\';
        bool is_unfit = c < ' ' || c == '\\' || c == 0x7F || (c > 0x7F && i >= valid_length);
        escaped[length++] = (char)(is_unfit ? '_' : c);
    }
    start_tag(probe, name);
    rl_text_append(&probe->lines, (rl_slice){escaped, length});
}

void rl_emit_number_tag(rl_probe *probe, const char *name, uint64_t number) {
    start_tag(probe, name);
    put_digits(probe, number);
}

static void start_field(rl_probe *probe, const char *name) {
    put(probe, probe->field_count++ ? "," : " ");
    put(probe, name);
    put(probe, "=");
}

void rl_emit_count(rl_probe *probe, const char *name, uint64_t count) {
    start_field(probe, name);
    put_digits(probe, count & INT64_MAX);
    put(probe, "i");
}

void rl_emit_named_count(rl_probe *probe, rl_slice name, uint64_t count) {
    char plain[LONGEST_NAME + 1];
    rl_slice_strip_end(&name, ")");
    if (!name.length || name.length > LONGEST_NAME)
        return;
    for (size_t i = 0; i < name.length; i++) {
        char c = name.data[i];
        plain[i] = (char)(rl_is_letter(c) || rl_is_digit(c) ? c : '_');
    }
    plain[name.length] = '\0';
    rl_emit_count(probe, plain, count);
}

void rl_emit_real(rl_probe *probe, const char *name, double number) {
    char text[RL_NUMBER_TEXT_SIZE];
    if (!isfinite(number))
        return;
    start_field(probe, name);
    put(probe, rl_number_format(text, number));
}

void rl_emit_string(rl_probe *probe, const char *name, const char *text) {
    start_field(probe, name);
    put(probe, "\"");
    put(probe, text);
    put(probe, "\"");
}

void rl_emit_columns(rl_probe *probe, const rl_emit_column *columns, const uint64_t *counts,
                     size_t count) {
    for (size_t i = 0; i < count; i++)
        if (columns[i].name)
            rl_emit_count(probe, columns[i].name, counts[i] * columns[i].scale);
}
