#include "add/guess/guess.h"
#include "add/guess/shape.h"
#include "add/pieces.h"
#include "base/support.h"
#include "catalog/catalog.h"

static int open_catalog(void **state) {
    return RL_OK != rl_catalog_open_text((rl_catalog **)state, "none.yaml",
                                         "dimensions: {flow: {kind: gauge, units: L/min}}", NULL);
}

static int close_catalog(void **state) {
    rl_catalog_destroy(*state);
    return 0;
}

/* The meanings in use without their braces, "-" for the others, and "?" after guessed units. */
static const char *meanings_of(rl_arena *arena, const rl_catalog *catalog, const char *title,
                               const char *table, size_t skipped) {
    rl_sample sample = sample_of(arena, rl_slice_of(table));
    rl_guess guess = rl_guess_table(arena, &catalog->dictionary, &sample, title, false);
    rl_strings meanings = {0};
    for (size_t i = skipped; i < guess.columns.count; i++) {
        const rl_yaml_entry *line = &guess.columns.items[i];
        assert_true(line->is_off || strstr(line->remark, "guess"));
        RL_PUSH(arena, &meanings,
                line->is_off
                    ? "-"
                    : rl_format(arena, "%.*s%s", (int)strlen(line->value) - 2, line->value + 1,
                                strstr(line->remark, "UNITS GUESSED") ? "?" : ""));
    }
    return rl_join(arena, meanings, " | ");
}

static void readings_of_a_node(void **state) {
    static const struct {
        const char *names, *cells, *meanings;
    } cases[] = {
        {"Temp (°C)", "20", "value: temperature, units: degC"},
        {"power_kw", "300", "value: power, units: kW"},
        {"Draw [W]", "3", "value: power, units: W"},
        {"powerusage_watts", "3", "value: power, units: W"},
        {"InletTemp (degrees F)", "3", "value: inlet_temperature, units: degF"},
        {"memUsedMiB", "3", "value: memory_used, units: MiB"},
        {"node_memory_MemFree_bytes", "3", "value: memory_free, units: B"},
        {"flow (m3/h)", "3", "value: flow, units: m3/h"},
        {"power|Leistung", "350|", "value: power, units: W? | -"},
        {"power", "0.35", "value: power, units: kW?"},
        {"inlet_temp", "70", "value: inlet_temperature, units: degF?"},
        {"mem_free_kb", "3", "value: memory_free, units: KiB?"},
        {"gpu_power_mw", "3", "value: gpu_power, units: mW?"},
        {"inlet_c", "20", "value: inlet_temperature, units: degC?"},
        {"cpu_util|gpu_util", "85|0.85",
         "value: cpu_utilization, units: percent? | value: gpu_utilization, units: 1?"},
        {"load1|load5", "3|3", "value: load_average, units: 1? | -"},
        /* No unit, or more than one, would fit. */
        {"power|memory_used|energy|cpu_temp|flow", "4e7|31|100||3", "- | - | - | - | -"},
        {"power_limit|max_temp|fan_power|dew_point_c|phase_a", "300|50|30|9|3",
         "- | - | - | - | -"},
        {"power_a|power_c|temp (W/m2)", "300|300|20", "- | - | -"},
        {"power_w", "n/c", "-"},
        {"cpu_time|cpu", "1709251200|37", "- | -"},
        {"psu_power_w|power_w", "3|3", "- | value: power, units: W"},
        {"CPU1 Temp [C]|CPU2 Temp [C]", "3|3",
         "value: cpu_temperature, units: degC, at: {socket: 1} | value: cpu_temperature, units: "
         "degC, at: {socket: 2}"},
        {"bmc1.gpu3_power_w", "3", "value: gpu_power, units: W, at: {gpu: 3}"},
        {"Fan.1A|Fan.2B", "5000|5000",
         "value: fan_speed, units: rpm, at: {sensor: 1A}? | value: fan_speed, units: rpm, at: "
         "{sensor: 2B}?"},
        {"gpu_id|power_w|mem_used_mib", "0|3|3", "domain: gpu | value: gpu_power, units: W | -"},
        {"index|power_w|temperature.gpu [C]", "0|3|3",
         "domain: gpu | value: gpu_power, units: W | value: gpu_temperature, units: degC"},
        {"power|unit", "400|kW", "value: power, units: kW | -"},
        {"power_w|unit", "400|Watts", "value: power, units: W | -"},
        {"power|unit", "400|42", "value: power, units: W? | -"},
        {"power|unit", "400|W\n1709251200|n2|0.4|kW", "- | -"},
        {"watts|watts", "3|3", "- | -"},
        {"state|jobs_id|job|watts", "idle|1|['7','8']|3",
         "value: node_state | - | value: job, as: list | value: power, units: W"},
    };
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        const char *table =
            rl_format(&arena, "time|host|%s\n1709251200|n1|%s", cases[i].names, cases[i].cells);
        assert_string_equal(meanings_of(&arena, *state, "x.csv", table, 2), cases[i].meanings);
    }
    rl_arena_release(&arena);
}

static void whole_tables(void **state) {
    static const struct {
        const char *title, *table, *meanings;
    } cases[] = {
        {"x",
         "id|name|nodes|where|began|ended|state|uid|username\n7|md|2|n[1-2]|1709251200|0|R|5|ann",
         "domain: job | value: job_name | - | domain: node, as: list | domain: time, as: start | "
         "domain: time, as: end | value: job_state | - | value: user"},
        {"x", "jobid|submit|start|user\n1|1709251200|1709251200|a",
         "domain: job | - | - | value: user"},
        {"x", "job|hosts|during\n1|a+b|[2024-03-01,2024-03-02]",
         "domain: job | - | domain: time, as: span"},
        {"x", "user|project\nann|p", "domain: user | value: account"},
        {"x", "t|size\n1709251200|1709251200", "domain: time | -"},
        {"x", "time_ms|rack\n1709251200000|r", "domain: time, units: ms | domain: rack"},
        {"x", "time|rack\n12.5|r", "- | domain: rack"},
        {"x", "date|time|rack\n2024-03-01|10:00:00|r", "- | - | domain: rack"},
        {"inlet.csv", "node|value\na|21", "domain: node | value: inlet_temperature, units: degC?"},
        {"cpu-1-7.csv", "node|watts\na|21", "domain: node | value: power, units: W"},
        /* Each node's counter rises, though the column as a whole does not. */
        {"x",
         "time|node|energy_j|rx_bytes|instructions\n"
         "1709251200|a|900|5|1\n1709251200|b|1|9|1\n1709251260|a|950|2|1\n1709251260|b|2|3|1",
         "domain: time | domain: node | value: energy, units: J, as: counter | "
         "value: bytes_received, units: B | -"},
        {"x", "time|joules\n1709251320|30\n1709251260|20\n1709251200|10",
         "domain: time | value: energy, units: J, as: counter"},
    };
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++)
        assert_string_equal(meanings_of(&arena, *state, cases[i].title, cases[i].table, 0),
                            cases[i].meanings);
    rl_arena_release(&arena);
}

static void only_a_grid_of_hosts_is_wide(void **state) {
    static const char *const cases[][2] = {
        {"time|n1-power|n1-temp|n2-power|n2-temp", "{node}-{metric}"},
        {"time|cpu-1-1.inlet_temp|cpu-1-2.inlet_temp", "{node}.{metric}"},
        {"time|power:gpu01|power:gpu02|power:head", "{metric}:{node}"},
        {"time|cpu0_temp|cpu1_temp|cpu0_power|cpu1_power", "none"},
        {"time|fan10_speed|fan11_speed", "none"},
        {"time|temp_1|temp_2", "none"},
        {"time|node|eth0_rx|eth0_tx|eth1_rx|eth1_tx", "none"},
    };
    const rl_catalog *catalog = *state;
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        const char *pattern = rl_find_wide(&arena, &catalog->dictionary,
                                           pieces_of(&arena, rl_slice_of(cases[i][0]), '|'));
        assert_string_equal(pattern ? pattern : "none", cases[i][1]);
    }
    rl_arena_release(&arena);
}

static void the_vocabulary_agrees_with_the_dictionary(void **state) {
    const rl_dictionary *dictionary = &((const rl_catalog *)*state)->dictionary;
    rl_arena arena = {0};
    rl_unit unit;
    for (const rl_unit_name *name = rl_unit_names; name->spellings; name++)
        assert_int_equal(rl_unit_parse(&unit, dictionary->units, name->units, NULL), RL_OK);
    for (const rl_name_term *term = rl_name_terms; term->words; term++) {
        const rl_dimension *dimension =
            term->dimension ? rl_dictionary_find(dictionary, term->dimension) : NULL;
        assert_true(dimension || !term->dimension);
        for (const rl_scale *scale = term->scales; scale && scale->units; scale++)
            assert_int_equal(rl_dimension_unit(&unit, dictionary, dimension, scale->units, NULL),
                             RL_OK);
        /* A term in any but a word's first spelling would never match. */
        rl_name name = rl_name_parse(&arena, dictionary, term->words);
        RL_EACH (word, name.words)
            assert_string_equal(word->text, word->written);
    }
    rl_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readings_of_a_node),
        cmocka_unit_test(whole_tables),
        cmocka_unit_test(only_a_grid_of_hosts_is_wide),
        cmocka_unit_test(the_vocabulary_agrees_with_the_dictionary),
    };
    return cmocka_run_group_tests(tests, open_catalog, close_catalog);
}
