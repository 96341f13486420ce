#include "alarm/outbox.h"

#include "alarm/alert/sentry.h"
#include "base/number.h"

typedef struct watch {
    outbox box;
    rl_alerts alerts;
    rl_sentry sentry;
    const char *key;
} watch;

static void open_watch(watch *w, const char *settings) {
    *w = (watch){.key = "node"};
    const char *yaml = rl_format(&w->box.arena, "alerts: {hot: {ask: power, %s}}", settings);
    assert_int_equal(rl_alerts_parse(&w->alerts, &w->box.arena, rl_slice_of(yaml), "a", NULL),
                     RL_OK);
    w->sentry = (rl_sentry){w->alerts.items, .outlet = {keep_event, &w->box}};
}

static void close_watch(watch *w) {
    rl_sentry_release(&w->sentry);
    rl_arena_release(&w->box.arena);
}

static void restart(watch *w) {
    rl_sentry_release(&w->sentry);
    w->sentry = (rl_sentry){w->alerts.items, .outlet = w->sentry.outlet};
    RL_EACH (event, w->box.events)
        rl_sentry_recall(&w->sentry, event);
}

/* `rows` is "a=91,b=5", "" for an empty answer, or "!" for a failure. */
static void read_rows(watch *w, rl_slice rows, int64_t now_us) {
    const rl_alert *alert = w->alerts.items;
    rl_arena *arena = &w->box.arena;
    rl_alert_reading reading = {"power", .units = "W"};
    assert_true(rl_number_parse(&reading.threshold, rl_slice_of(alert->threshold.text)));
    assert_true(rl_number_parse(&reading.clear, rl_slice_of(alert->clear.text)));
    if (rl_slice_is(rows, "!")) {
        rl_sentry_fail(&w->sentry, &(rl_error){.message = "no such file"}, now_us);
        return;
    }
    while (rows.length) {
        rl_slice row = rl_slice_cut(&rows, ',');
        rl_text keys = {.arena = arena};
        double value = 0;
        rl_detail_add(&keys, w->key, rl_copy(arena, rl_slice_cut(&row, '=')));
        assert_true(rl_number_parse(&value, row));
        RL_PUSH(arena, &reading.groups, {{keys.data, keys.length}, value});
    }
    rl_sentry_judge(&w->sentry, &reading, now_us);
}

/* Readings a minute apart, with '|' between them. Gives MINUTE:NAME:MEMBER for each event. */
static const char *play(watch *w, const char *script, bool restarts) {
    rl_strings told = {0};
    int minute = 0;
    for (rl_slice rest = rl_slice_of(script); rest.data; minute++) {
        size_t before = w->box.events.count;
        if (restarts)
            restart(w);
        read_rows(w, rl_slice_cut(&rest, '|'), AT(60 * minute - 0.01 * (minute % 3)));
        for (size_t i = before; i < w->box.events.count; i++) {
            const rl_event *event = &w->box.events.items[i];
            RL_PUSH(&w->box.arena, &told,
                    rl_format(&w->box.arena, "%d:%s:%s%s", minute, event->name, event->node,
                              event->job));
        }
    }
    return rl_join(&w->box.arena, told, " ");
}

static void each_change_is_told_once(void **state) {
    static const struct {
        const char *settings, *key, *script, *told;
        bool needs_memory; /* of what was never told */
    } cases[] = {
        {"above: 90", "node", "a=90,b=91|a=95,b=92|a=90,b=92", "0:HOT:b 1:HOT:a 2:HOT_ENDED:a",
         false},
        {"below: 5, clear: 8", "node", "a=5|a=4|a=7|a=4|a=8|a=7", "1:HOT:a 4:HOT_ENDED:a", false},
        {"above: 90, for: 2m", "node", "a=95|a=95|a=1|a=95|a=95|a=95|a=95", "5:HOT:a", true},
        {"above: 90, for: 1m", "node", "a=95|!|a=95|a=95",
         "1:QUESTION_FAILED: 2:QUESTION_BACK: 3:HOT:a", true},
        {"above: 90", "node", "a=95|!|!|a=95|a=1",
         "0:HOT:a 1:QUESTION_FAILED: 3:QUESTION_BACK: 4:HOT_ENDED:a", false},
        {"above: 90", "node", "a=95,b=1|||a=95,b=1", "0:HOT:a 1:NO_DATA: 3:DATA_BACK:", false},
        {"above: 90", "node", "a=95,b=1|b=1|b=1|a=1,b=1",
         "0:HOT:a 1:NO_DATA:a 3:DATA_BACK:a 3:HOT_ENDED:a", false},
        {"above: 90", "node", "a=1,b=1|b=1|b=1", "1:NO_DATA:a", true},
        {"above: 90, missing: fine", "node", "a=95,b=1|b=1|", "0:HOT:a 1:HOT_ENDED:a", false},
        {"above: 90", "job", "7=95,8=1,9=1|9=1|", "0:HOT:7 1:HOT_ENDED:7 2:NO_DATA:", false},
        {"above: 90", "node", "a=1,a=95,a=2|a=95,a=1", "0:HOT:a", false},
        {"above: 90", "node", "a b=95|a b=95", "0:HOT:", false},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++)
        for (int restarts = 0; restarts <= !cases[i].needs_memory; restarts++) {
            watch w;
            open_watch(&w, cases[i].settings);
            w.key = cases[i].key;
            assert_string_equal(play(&w, cases[i].script, restarts), cases[i].told);
            close_watch(&w);
        }
}

static void a_value_has_the_digits_that_set_it_apart(void **state) {
    watch w;
    (void)state;
    open_watch(&w, "above: 90");
    play(&w, "a=90.000012345,b=123.456789|a=7.123456,b=100", false);
    assert_string_equal(w.box.events.items[0].payload.data,
                        "node a: power is 90.00001 W, above 90 W");
    assert_string_equal(w.box.events.items[1].payload.data, "node b: power is 123.5 W, above 90 W");
    assert_string_equal(w.box.events.items[2].payload.data,
                        "node a: power is 7.123 W, no longer above 90 W");
    assert_string_equal(detail_in(&w.box, 1, "value"), "123.456789");
    assert_string_equal(detail_in(&w.box, 2, "since"), "2024-03-01T12:00:00Z");
    close_watch(&w);
}

static void a_refused_event_comes_with_the_next_reading(void **state) {
    watch w;
    (void)state;
    open_watch(&w, "above: 90");
    w.box.is_shut = true;
    play(&w, "a=95", false);
    w.box.is_shut = false;
    assert_string_equal(play(&w, "a=95|a=95", false), "0:HOT:a");
    close_watch(&w);
}

static void a_group_is_given_up_after_a_day_or_with_its_question(void **state) {
    watch w;
    (void)state;
    open_watch(&w, "above: 90");
    play(&w, "a=95,b=95|b=95", false);
    read_rows(&w, rl_slice_of("b=95"), AT(86000));
    assert_string_equal(names_in(&w.box), "HOT HOT NO_DATA");
    read_rows(&w, rl_slice_of("b=95"), AT(87000));
    restart(&w);
    read_rows(&w, rl_slice_of("b=95"), AT(87060));
    w.key = "rack";
    read_rows(&w, rl_slice_of("1=5"), AT(87120));
    assert_string_equal(names_in(&w.box), "HOT HOT NO_DATA HOT_ENDED HOT_ENDED");
    assert_string_equal(detail_in(&w.box, 3, "reason"), "gone");
    close_watch(&w);
}

static void a_question_is_split_as_by_a_shell(void **state) {
    static const char yaml[] =
        "alerts:\n  a:\n    above: 1\n    ask: >\n"
        "      'max(power)'  --where=\"user~a b\"*\n      --sql \"SELECT 'x'\"\n";
    rl_arena arena = {0};
    rl_alerts alerts;
    (void)state;
    assert_int_equal(rl_alerts_parse(&alerts, &arena, rl_slice_of(yaml), "a", NULL), RL_OK);
    assert_string_equal(rl_join(&arena, alerts.items[0].words, "|"),
                        "max(power)|--where=user~a b*|--sql|SELECT 'x'");
    rl_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_change_is_told_once),
        cmocka_unit_test(a_value_has_the_digits_that_set_it_apart),
        cmocka_unit_test(a_refused_event_comes_with_the_next_reading),
        cmocka_unit_test(a_group_is_given_up_after_a_day_or_with_its_question),
        cmocka_unit_test(a_question_is_split_as_by_a_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
