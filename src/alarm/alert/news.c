#include "alarm/alert/news.h"

#include "base/number.h"
#include "base/time.h"

#include <stdio.h>

enum { LONGEST_QUESTION = 2000, LONGEST_KEYS = 160, FEWEST_DIGITS = 4, MOST_DIGITS = 17 };

static const struct form {
    const char *name; /* NULL for the alert's own */
    rl_severity severity;
    const char *words;
} forms[RL_NEWS_NONE] = {
    [RL_NEWS_BEGAN] = {NULL, RL_NO_SEVERITY, ""},
    [RL_NEWS_CLEARED] = {NULL, RL_INFO, ""},
    [RL_NEWS_GONE] = {NULL, RL_INFO, "no longer in the answer"},
    [RL_NEWS_NO_DATA] = {RL_NO_DATA, RL_WARNING, "no data"},
    [RL_NEWS_DATA_BACK] = {RL_DATA_BACK, RL_INFO, "there is data again"},
    [RL_NEWS_FAILED] = {RL_QUESTION_FAILED, RL_ERROR, "the question failed: "},
    [RL_NEWS_ANSWERED] = {RL_QUESTION_BACK, RL_INFO, "the question is answered again"},
};

static const char *direction(const rl_alert *alert) {
    return alert->is_above ? "above" : "below";
}

static double rounded(double number, int digits) {
    char text[RL_NUMBER_TEXT_SIZE];
    double back = number;
    snprintf(text, sizeof text, "%.*g", digits, number);
    return rl_number_parse(&back, rl_slice_of(text)) ? back : number;
}

/* With no more digits than it takes to tell the two apart. */
static void add_comparison(rl_text *text, const rl_alert *alert, const rl_alert_reading *reading,
                           const rl_alert_news *news) {
    bool has_begun = news->kind == RL_NEWS_BEGAN;
    double level = has_begun ? reading->threshold : reading->clear;
    int digits = FEWEST_DIGITS;
    while (digits < MOST_DIGITS && news->value != level &&
           rounded(news->value, digits) == rounded(level, digits))
        digits++;
    char value[RL_NUMBER_TEXT_SIZE], limit[RL_NUMBER_TEXT_SIZE];
    const char *gap = *reading->units ? " " : "";
    rl_text_add(text, "%s is %s%s%s, %s%s %s%s%s", reading->measure,
                rl_number_format(value, rounded(news->value, digits)), gap, reading->units,
                has_begun ? "" : "no longer ", direction(alert),
                rl_number_format(limit, rounded(level, digits)), gap, reading->units);
}

static const char *sentence(rl_arena *arena, const rl_alert *alert, const rl_alert_reading *reading,
                            const rl_alert_news *news) {
    rl_text keys = {.arena = arena}, text = {.arena = arena};
    rl_slice rest = news->keys;
    for (const char *key, *value; rl_detail_next(&key, &value, &rest);)
        rl_text_add(&keys, "%s%s %s", keys.length ? ", " : "", key, *value ? value : "(none)");
    if (forms[news->kind].name)
        rl_text_add(&text, "%s: ", alert->name);
    if (keys.length)
        rl_text_add(&text, "%s: ", rl_fitted(arena, rl_slice_of(keys.data), LONGEST_KEYS));
    rl_text_add(&text, "%s%s", forms[news->kind].words,
                news->failure ? news->failure->message : "");
    if (news->kind <= RL_NEWS_CLEARED)
        add_comparison(&text, alert, reading, news);
    return rl_fitted(arena, rl_slice_of(text.data), RL_LONGEST_BULLETIN);
}

static rl_slice details_of(rl_arena *arena, const rl_alert *alert, const rl_alert_reading *reading,
                           const rl_alert_news *news) {
    char text[RL_TIME_TEXT_SIZE + RL_NUMBER_TEXT_SIZE];
    rl_text details = {.arena = arena};
    rl_detail_add(&details, RL_BEFORE_KEYS, alert->name);
    rl_text_append(&details, news->keys);
    rl_detail_add(
        &details, RL_AFTER_KEYS,
        rl_fitted(arena, rl_slice_of(rl_join(arena, alert->words, " ")), LONGEST_QUESTION));
    if (news->kind <= RL_NEWS_CLEARED) {
        rl_detail_add(&details, "measure", reading->measure);
        rl_detail_add(&details, "value", rl_number_format(text, news->value));
        rl_detail_add(&details, "units", reading->units);
        rl_detail_add(&details, "direction", direction(alert));
        rl_detail_add(&details, "threshold", rl_number_format(text, reading->threshold));
        rl_detail_add(&details, "clear", rl_number_format(text, reading->clear));
    }
    if (news->kind <= RL_NEWS_GONE)
        rl_detail_add(&details, "since", rl_time_format(text, news->since_us, NULL));
    if (news->kind == RL_NEWS_CLEARED || news->kind == RL_NEWS_GONE)
        rl_detail_add(&details, "reason", news->kind == RL_NEWS_GONE ? "gone" : "cleared");
    if (news->failure)
        rl_detail_add(&details, "reason", news->failure->message);
    return (rl_slice){details.data, details.length};
}

rl_event rl_alert_news_write(rl_arena *arena, const rl_alert *alert,
                             const rl_alert_reading *reading, const rl_alert_news *news,
                             int64_t now_us) {
    const struct form *form = &forms[news->kind];
    bool has_begun = news->kind == RL_NEWS_BEGAN;
    const rl_event *keys = &(rl_event){.details = news->keys};
    rl_event event = {
        .space = RL_ALERT_SPACE,
        .name = form->name ? form->name
                           : rl_format(arena, "%s%s", alert->event_name, has_begun ? "" : RL_ENDED),
        .severity = rl_severity_name(has_begun ? alert->severity : form->severity),
        .job = rl_detail_named(keys, "job"),
        .node = rl_detail_named(keys, "node"),
        .client = "alert",
        .payload = rl_slice_of(sentence(arena, alert, reading, news)),
        .details = details_of(arena, alert, reading, news),
        .time_us = now_us,
    };
    /* Data may call a node what no event can. The details still have it. */
    if (rl_event_check(&event, NULL) != RL_OK)
        event.node = NULL;
    return event;
}

static rl_alert_news_kind kind_of(const rl_alert *alert, const rl_event *event) {
    for (rl_alert_news_kind kind = RL_NEWS_NO_DATA; kind < RL_NEWS_NONE; kind++)
        if (rl_equal(event->name, forms[kind].name))
            return kind;
    rl_slice name = rl_slice_of(event->name);
    bool is_end = rl_slice_strip_end(&name, RL_ENDED);
    if (!rl_slice_is(name, alert->event_name))
        return RL_NEWS_NONE;
    if (!is_end)
        return RL_NEWS_BEGAN;
    return rl_equal(rl_detail_named(event, "reason"), "gone") ? RL_NEWS_GONE : RL_NEWS_CLEARED;
}

rl_alert_news_kind rl_alert_news_read(rl_slice *keys, const rl_alert *alert,
                                      const rl_event *event) {
    rl_slice rest = event->details;
    const char *key = NULL, *value = NULL;
    if (!rl_detail_next(&key, &value, &rest) || !rl_equal(key, RL_BEFORE_KEYS) ||
        !rl_equal(value, alert->name))
        return RL_NEWS_NONE;
    for (const char *start = rest.data; rl_detail_next(&key, &value, &rest);)
        if (rl_equal(key, RL_AFTER_KEYS)) {
            *keys = (rl_slice){start, (size_t)(key - start)};
            return kind_of(alert, event);
        }
    return RL_NEWS_NONE;
}

int64_t rl_alert_news_since(const rl_event *event) {
    const char *text = rl_detail_named(event, "since");
    int64_t since_us = 0;
    return text && rl_time_parse(&since_us, rl_slice_of(text), NULL, RL_EPOCH_BY_SIZE)
               ? since_us
               : event->time_us;
}
