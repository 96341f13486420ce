#include "cli/progress.h"

#include "base/time.h"
#include "cli/engine.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "render/display.h"

#include <math.h>
#include <pthread.h>

enum { BAR_WIDTH = 20, DEFAULT_WIDTH = 80 };

static const double SILENCE_S = 1;
static const double REDRAW_S = 0.1;
static const char WIPE_LINE[] = "\r\033[K";

/* There is one stderr, so there is one meter. The engine's watching thread shares it. */
static struct {
    pthread_mutex_t lock;
    bool is_wanted, is_drawn;
    double began_s, next_draw_s;
} meter = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Stops short of the last column, since a line that wraps cannot be wiped. */
static void draw(const rl_progress *progress, double elapsed_s) {
    double done = fmin(fmax(progress->done, 0), 1);
    int filled = (int)(done * BAR_WIDTH);
    char line[256];
    snprintf(line, sizeof line, "[%-*.*s] %3d%%  %.0f s  %s", BAR_WIDTH, filled,
             "====================", (int)(100 * done), floor(elapsed_s),
             progress->activity ? progress->activity : "");

    size_t width = rl_terminal_width(stderr);
    rl_printer printer = {.file = stderr};
    rl_print(&printer, WIPE_LINE);
    rl_display_cut(&printer, rl_slice_of(line), (width ? width : DEFAULT_WIDTH) - 1);
    rl_printer_flush(&printer, NULL);
}

void rl_progress_show(const rl_progress *progress) {
    double time_s = rl_steady_s();
    pthread_mutex_lock(&meter.lock);
    if (progress && meter.is_wanted && time_s >= meter.next_draw_s) {
        draw(progress, time_s - meter.began_s);
        meter.is_drawn = true;
        meter.next_draw_s = time_s + REDRAW_S;
    }
    pthread_mutex_unlock(&meter.lock);
}

static bool watch(void *context, const rl_progress *progress) {
    (void)context;
    rl_progress_show(progress);
    return !rl_signals_stop();
}

rl_engine_options rl_progress_begin(const rl_invocation *call) {
    pthread_mutex_lock(&meter.lock);
    meter.is_wanted = !call->quiet && rl_terminal_is_capable(stderr);
    meter.began_s = rl_steady_s();
    meter.next_draw_s = meter.began_s + SILENCE_S;
    pthread_mutex_unlock(&meter.lock);
    if (call->engine)
        rl_signals_allow_longer();
    rl_engine_options options = {
        .no_kernels = call->no_kernels,
        .threads = call->threads,
        .spark = rl_cli_spark_choice(call),
        .memory = call->memory,
        .watch = watch,
    };
    if (call->caching)
        options.cache = call->caching == RL_CLI_CACHE ? RL_CACHE_ON : RL_CACHE_OFF;
    return options;
}

static void wipe(bool goes_on) {
    pthread_mutex_lock(&meter.lock);
    if (meter.is_drawn)
        fputs(WIPE_LINE, stderr);
    meter.is_drawn = false;
    meter.is_wanted &= goes_on;
    pthread_mutex_unlock(&meter.lock);
}

void rl_progress_wipe(void) {
    wipe(true);
}

void rl_progress_end(void) {
    wipe(false);
}
