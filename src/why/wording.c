#include "why/wording.h"

#include "base/time.h"

#include <math.h>
#include <string.h>

const char *rl_figure(rl_arena *arena, const rl_why_row *row, const char *column) {
    double number = rl_number_at(row, column);
    double size = fabs(number);
    int places = size >= 100 || fabs(number - rint(number)) < 0.005 ? 0 : size >= 10 ? 1 : 2;
    return rl_format(arena, "%.*f", places, number);
}

const char *rl_length_words(rl_arena *arena, double seconds) {
    double minutes = rint(seconds / 60);
    double hours = floor(minutes / 60);
    if (seconds < 600)
        return rl_format(arena, "%.0f s", seconds);
    if (hours < 1)
        return rl_format(arena, "%.0f min", minutes);
    if (hours < 72 && minutes == 60 * hours)
        return rl_format(arena, "%.0f h", hours);
    if (hours < 72)
        return rl_format(arena, "%.0f h %.0f min", hours, minutes - 60 * hours);
    return rl_format(arena, "%.1f days", seconds / 86400);
}

const char *rl_moment_word(rl_arena *arena, int64_t time_us) {
    char text[RL_TIME_TEXT_SIZE];
    return rl_format(arena, "%s", rl_time_format(text, time_us, NULL));
}

const char *rl_job_words(rl_arena *arena, const rl_why_row *row) {
    const char *job = rl_text_at(row, "job");
    const char *user = rl_text_at(row, "user");
    return user ? rl_format(arena, "job %s (%s)", job, user) : rl_format(arena, "job %s", job);
}

/* A list would split it at commas and trim it, so it then becomes a glob. */
const char *rl_member_test(rl_arena *arena, const char *dimension, const char *member) {
    if (!strchr(member, ',') && rl_slice_is(rl_slice_trim(rl_slice_of(member)), member))
        return rl_test_of_members(arena, dimension, member);
    char *glob = rl_copy(arena, rl_slice_of(member));
    for (char *c = glob; (c = strpbrk(c, "*[\\ \t\r\n")); c++)
        *c = '?';
    return rl_format(arena, "%s~%s", dimension, glob);
}
