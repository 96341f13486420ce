/* Linux's /proc/cpuinfo: a block of "key : value" lines for each logical CPU. */
#include "base/scanner.h"
#include "format/stamp.h"

static const struct {
    const char *key, *meaning;
} meanings[] = {
    {"processor", "{domain: cpu}"},
    {"physical id", "{domain: socket}"},
    {"core id", "{value: core}"},
    {"model name", "{value: cpu_model}"},
    {"cpu MHz", "{value: current_frequency, units: MHz}"},
};

static bool split(rl_slice *key, rl_slice *value, rl_slice line) {
    *key = rl_slice_trim(rl_slice_cut(&line, ':'));
    *value = rl_slice_trim(line);
    return line.data && key->length;
}

/* Only Intel's older model names state it: "... CPU E5-2637 v4 @ 3.50GHz". */
static void put_base_frequency(rl_draft *cpu, rl_slice model) {
    double gigahertz;
    rl_slice_cut(&model, '@');
    if (rl_slice_strip_end(&model, "GHz") && rl_number_parse(&gigahertz, model))
        rl_draft_put(cpu, "base GHz", "{value: base_frequency, units: GHz}", model);
}

static void put(rl_draft *cpu, rl_slice key, rl_slice value) {
    /* POWER has its own names for two of them. */
    if (rl_slice_is(key, "clock") && rl_slice_strip_end(&value, "MHz"))
        key = rl_slice_of("cpu MHz");
    if (rl_slice_is(key, "cpu"))
        key = rl_slice_of("model name");
    if (rl_slice_is(key, "model name"))
        put_base_frequency(cpu, value);
    const char *meaning = NULL;
    for (size_t i = 0; i < RL_COUNT_OF(meanings); i++)
        if (rl_slice_is(key, meanings[i].key))
            meaning = meanings[i].meaning;
    rl_draft_set(cpu, key, meaning, value);
}

static void end_block(rl_draft *cpu, int64_t *start) {
    if (*start)
        rl_draft_emit(cpu, *start);
    *start = 0;
}

static rl_status parse(rl_listing listing) {
    rl_draft cpu = {.listing = &listing, .table = ""};
    rl_stamp stamp = {0};
    /* Of this CPU's block. Other blocks, as on POWER and 32-bit Arm, describe the machine. */
    int64_t start = 0;
    listing.survey_bytes = 0;
    while (rl_listing_next(&listing)) {
        rl_slice line = rl_slice_trim(listing.lines.text), key, value;
        if (!line.length || rl_stamp_parse(&stamp, line)) {
            end_block(&cpu, &start);
        } else if (!split(&key, &value, line)) {
            rl_listing_fault(&listing, NULL, "expected 'key : value', not '%s'", RL_SHOWN(line));
        } else if (rl_slice_is(key, "processor")) {
            end_block(&cpu, &start);
            start = listing.lines.number;
            rl_stamp_put(&cpu, &stamp);
            put(&cpu, key, value);
        } else if (start) {
            put(&cpu, key, value);
        }
    }
    end_block(&cpu, &start);
    if (!listing.has_row && listing.lines.number)
        rl_listing_fault(&listing, "save the whole of /proc/cpuinfo", "no line names a processor");
    return rl_listing_finish(&listing);
}

static bool cpuinfo_recognises(rl_slice head, const char *path) {
    (void)path;
    rl_slice line, key, value;
    rl_stamp stamp;
    while (rl_head_next(&line, &head))
        if (!rl_stamp_parse(&stamp, line) && !rl_slice_strip_start(&line, "Processor\t"))
            return split(&key, &value, line) && rl_slice_is(key, "processor") &&
                   rl_is_digits(value);
    return false;
}

static rl_status cpuinfo_survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    return parse(rl_listing_of(findings, NULL, input, err));
}

static rl_status cpuinfo_read(rl_sink *sink, const rl_input *input, rl_error *err) {
    return parse(rl_listing_of(NULL, sink, input, err));
}

const rl_record_format rl_format_cpuinfo = {
    .name = "cpuinfo",
    .recognises = cpuinfo_recognises,
    .survey = cpuinfo_survey,
    .read = cpuinfo_read,
};
