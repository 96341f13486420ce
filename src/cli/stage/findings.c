#include "cli/stage/findings.h"

#include "base/number.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "picture/picture.h"
#include "render/display.h"
#include "render/json.h"

#include <inttypes.h>
#include <math.h>

enum { USUAL_COLUMNS = 80, MARGIN_COLUMNS = 10, MOST_ROWS = 21, MOST_IMAGE_SIDE = 2048 };

/* As "[3, 0, 7]". */
static void print_point(rl_printer *printer, const rl_verdict *verdict, bool is_reversed) {
    int dimensions = verdict->grid.dimensions;
    for (int i = 0; i < dimensions; i++) {
        rl_print(printer, i ? ", " : "[");
        rl_print_integer(printer, verdict->findings.alarm.at[is_reversed ? dimensions - 1 - i : i]);
    }
    rl_print(printer, "]");
}

void rl_checked_print(rl_printer *printer, const rl_checked *checked) {
    const rl_verdict *verdict = checked->verdict;
    char text[RL_VERDICT_TEXT_SIZE];
    rl_display(printer, rl_slice_of(checked->input->path));
    rl_print(printer, ": ");
    rl_print_style(printer, verdict->findings.is_suspect ? RL_STYLE_ERROR : RL_STYLE_PLAIN);
    rl_display(printer, rl_slice_of(rl_verdict_text(text, verdict)));
    rl_print_style(printer, RL_STYLE_PLAIN);
    if (verdict->findings.is_suspect && checked->input->frame.is_reversed &&
        verdict->grid.dimensions > 1) {
        rl_print(printer, "\n  that is fastest index first; as the file's array it is a");
        print_point(printer, verdict, true);
    }
    rl_print(printer, "\n");
}

void rl_print_json_real(rl_printer *printer, const char *before, double number) {
    char text[RL_NUMBER_TEXT_SIZE];
    rl_print(printer, before);
    if (isfinite(number))
        rl_print(printer, rl_number_format(text, number));
    else
        rl_print_json_string(printer, isnan(number) ? "nan" : number > 0 ? "inf" : "-inf");
}

static void print_json_alarm(rl_printer *printer, const rl_checked *checked) {
    const rl_finding *alarm = &checked->verdict->findings.alarm;
    rl_print(printer, ",\"detector\":");
    rl_print_json_string(printer, rl_detector_names[alarm->detector]);
    rl_print(printer, ",\"at\":");
    print_point(printer, checked->verdict, false);
    rl_print(printer, ",\"index\":");
    print_point(printer, checked->verdict, checked->input->frame.is_reversed);
    rl_print_json_real(printer, ",\"value\":", alarm->value);
    rl_print_json_real(printer, ",\"score\":", alarm->score);
    rl_print_json_real(printer, ",\"limit\":", alarm->limit);
}

void rl_checked_print_json(rl_printer *printer, const rl_checked *checked) {
    const rl_verdict *verdict = checked->verdict;
    rl_print(printer, "{\"file\":");
    rl_print_json_string(printer, checked->input->path);
    rl_print(printer, ",\"variable\":");
    rl_print_json_string(printer, verdict->variable);
    rl_print(printer, ",\"version\":");
    rl_print_integer(printer, verdict->version);
    rl_print(printer, ",\"history\":");
    rl_print_integer(printer, checked->history);
    rl_print(printer, ",\"state\":");
    rl_print_json_string(printer, verdict->findings.is_suspect ? "suspect" : "clean");
    if (verdict->findings.is_suspect)
        print_json_alarm(printer, checked);
    rl_print(printer, "}");
}

static rl_picture take_picture(rl_arena *arena, const rl_checked *checked, int64_t most_width,
                               int64_t most_height) {
    const rl_check *check = checked->check;
    return rl_picture_take(arena, &check->field->grid, check->field->pieces[0].values,
                           checked->verdict->findings.alarm.at, check->thresholds, most_width,
                           most_height);
}

void rl_checked_draw(rl_printer *printer, const rl_checked *checked) {
    rl_arena arena = {0};
    size_t columns = rl_terminal_width(printer->file);
    columns = columns < (size_t)2 * MARGIN_COLUMNS ? USUAL_COLUMNS : columns;
    rl_picture picture =
        take_picture(&arena, checked, (int64_t)(columns - MARGIN_COLUMNS) / 2, MOST_ROWS);
    int unused = RL_AXES - picture.across - picture.down;
    if (checked->verdict->grid.dimensions == RL_AXES)
        rl_print(printer,
                 rl_format(&arena, "  the slice at %c = %" PRId64 ", with %c across and %c down\n",
                           'x' + unused, picture.box.low[unused], 'x' + picture.across,
                           'x' + picture.down));
    rl_print(printer, rl_picture_text(&arena, &picture, printer->color));
    rl_arena_release(&arena);
}

rl_status rl_checked_save_image(const rl_invocation *call, const char *path,
                                const rl_checked *checked, rl_error *err) {
    rl_output output;
    rl_status status = rl_output_prepare_at(&output, call, path, err);
    if (status != RL_OK)
        return status;
    rl_picture picture = take_picture(call->arena, checked, MOST_IMAGE_SIDE, MOST_IMAGE_SIDE);
    return rl_output_fill(&output, rl_picture_png(call->arena, &picture), err);
}
