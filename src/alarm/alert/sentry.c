#include "alarm/alert/sentry.h"

#include "alarm/alert/news.h"
#include "base/time.h"

/* Of a group that has no data. */
static const int64_t life_us = 86400 * RL_SECOND_US;

void rl_sentry_release(rl_sentry *sentry) {
    rl_arena_release(&sentry->arena);
}

static rl_group_state *group_of(rl_sentry *sentry, rl_slice keys) {
    size_t number = rl_index_add(&sentry->keys, &sentry->arena, keys);
    if (number == sentry->groups.count)
        RL_PUSH(&sentry->arena, &sentry->groups, {0});
    return &sentry->groups.items[number];
}

void rl_sentry_recall(rl_sentry *sentry, const rl_event *event) {
    rl_slice keys;
    rl_alert_news_kind kind = rl_alert_news_read(&keys, sentry->alert, event);
    if (kind == RL_NEWS_FAILED || kind == RL_NEWS_ANSWERED) {
        sentry->is_failing = kind == RL_NEWS_FAILED;
    } else if ((kind == RL_NEWS_NO_DATA || kind == RL_NEWS_DATA_BACK) && !keys.length) {
        sentry->is_empty = kind == RL_NEWS_NO_DATA;
    } else if (kind != RL_NEWS_NONE) {
        rl_group_state *group = group_of(sentry, keys);
        group->is_missing = kind == RL_NEWS_NO_DATA;
        group->seen_us = kind == RL_NEWS_GONE ? 0 : event->time_us;
        if (kind != RL_NEWS_NO_DATA && kind != RL_NEWS_DATA_BACK) {
            group->is_firing = kind == RL_NEWS_BEGAN;
            group->since_us = rl_alert_news_since(event);
        }
    }
}

typedef struct judgement {
    rl_sentry *sentry;
    const rl_alert_reading *reading;
    int64_t now_us;
    bool is_refused; /* by the outlet, which is then left alone until the next reading */
} judgement;

/* `*flag` changes only once that has been told. */
static void tell(judgement *j, bool *flag, bool value, rl_alert_news news) {
    if (*flag == value || j->is_refused)
        return;
    rl_arena arena = {0};
    rl_bulletin_sink outlet = j->sentry->outlet;
    rl_event event = rl_alert_news_write(&arena, j->sentry->alert, j->reading, &news, j->now_us);
    j->is_refused = !outlet.send(outlet.context, &event);
    *flag = j->is_refused ? *flag : value;
    rl_arena_release(&arena);
}

static bool is_beyond(const rl_alert *alert, double value, double level) {
    return alert->is_above ? value > level : value < level;
}

static void judge_present(judgement *j, rl_group_state *group, rl_slice keys, double value) {
    const rl_alert *alert = j->sentry->alert;
    bool passes = is_beyond(alert, value, j->reading->threshold);
    if (passes && !group->is_passing && !group->is_firing)
        group->since_us = j->now_us;
    group->is_passing = passes;
    group->seen_us = j->now_us;
    tell(j, &group->is_missing, false, (rl_alert_news){RL_NEWS_DATA_BACK, .keys = keys});
    /* Readings are never quite on time, and 'for: 5m' should not take six intervals of 1m. */
    int64_t held_us = j->now_us - group->since_us;
    if (passes &&
        (!alert->for_us || (held_us > 0 && held_us + alert->interval_us / 10 >= alert->for_us)))
        tell(j, &group->is_firing, true,
             (rl_alert_news){RL_NEWS_BEGAN, keys, value, .since_us = group->since_us});
    else if (!is_beyond(alert, value, j->reading->clear))
        tell(j, &group->is_firing, false,
             (rl_alert_news){RL_NEWS_CLEARED, keys, value, .since_us = group->since_us});
}

static bool have_same_names(rl_slice a, rl_slice b) {
    for (const char *name, *other, *value; rl_detail_next(&name, &value, &a);)
        if (!rl_detail_next(&other, &value, &b) || !rl_equal(name, other))
            return false;
    return !b.length;
}

/* Jobs end, nodes are retired, and a question may have been rewritten since the group was told of.
 */
static bool is_gone(const judgement *j, const rl_group_state *group, rl_slice keys) {
    const rl_alert_reading *reading = j->reading;
    if (j->sentry->alert->may_be_missing || rl_detail_named(&(rl_event){.details = keys}, "job"))
        return true;
    bool is_old = j->now_us - group->seen_us > life_us && (group->is_missing || !group->is_firing);
    return reading->groups.count &&
           (is_old || !have_same_names(keys, reading->groups.items[0].keys));
}

/* Whether to remember it. An empty answer is told once, and not for each group. */
static bool judge_absent(judgement *j, rl_group_state *group, rl_slice keys) {
    group->is_passing = false;
    if (is_gone(j, group, keys)) {
        tell(j, &group->is_firing, false,
             (rl_alert_news){RL_NEWS_GONE, keys, .since_us = group->since_us});
        return group->is_firing;
    }
    if (j->reading->groups.count && !group->is_missing) {
        group->seen_us = j->now_us;
        tell(j, &group->is_missing, true, (rl_alert_news){RL_NEWS_NO_DATA, .keys = keys});
    }
    return true;
}

void rl_sentry_judge(rl_sentry *sentry, const rl_alert_reading *reading, int64_t now_us) {
    const rl_alert *alert = sentry->alert;
    judgement j = {sentry, reading, .now_us = now_us};
    bool is_empty = !reading->groups.count && !alert->may_be_missing;
    tell(&j, &sentry->is_failing, false, (rl_alert_news){.kind = RL_NEWS_ANSWERED});
    tell(&j, &sentry->is_empty, is_empty,
         (rl_alert_news){.kind = is_empty ? RL_NEWS_NO_DATA : RL_NEWS_DATA_BACK});

    /* What is remembered moves to a new arena. SQL may give a group twice: the worse counts. */
    rl_sentry before = *sentry;
    *sentry = (rl_sentry){alert, before.outlet, before.is_failing, .is_empty = before.is_empty};
    double *values = RL_NEW_ARRAY(&before.arena, double, reading->groups.count);
    RL_EACH (row, reading->groups) {
        size_t count = sentry->groups.count;
        const rl_group_state *group = group_of(sentry, row->keys);
        size_t number = (size_t)(group - sentry->groups.items);
        if (number == count || is_beyond(alert, row->value, values[number]))
            values[number] = row->value;
    }
    for (size_t i = 0; i < sentry->groups.count; i++) {
        rl_slice keys = sentry->keys.names.items[i];
        sentry->groups.items[i] = *group_of(&before, keys);
        judge_present(&j, &sentry->groups.items[i], keys, values[i]);
    }
    for (size_t i = 0; i < before.groups.count; i++) {
        rl_slice keys = before.keys.names.items[i];
        if (rl_index_find(&sentry->keys, keys) == sentry->groups.count &&
            judge_absent(&j, &before.groups.items[i], keys))
            *group_of(sentry, keys) = before.groups.items[i];
    }
    rl_sentry_release(&before);
}

void rl_sentry_fail(rl_sentry *sentry, const rl_error *failure, int64_t now_us) {
    RL_EACH (group, sentry->groups)
        group->is_passing = false;
    tell(&(judgement){sentry, .now_us = now_us}, &sentry->is_failing, true,
         (rl_alert_news){RL_NEWS_FAILED, .failure = failure});
}
