#include "base/support.h"
#include "log/log.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SALT = 0x5A17, RECORDS = 7 };

static const size_t LENGTHS[RECORDS] = {5, 0, 1, 300, 24, 64, 17};

typedef struct sample {
    rl_arena arena;
    int file;
    rl_slice records[RECORDS];
    size_t starts[RECORDS + 1];
    rl_slice bytes;
} sample;

static rl_slice contents(sample *s) {
    rl_slice mapped;
    assert_true(rl_log_map(&mapped, s->file));
    rl_slice copy = {rl_copy(&s->arena, mapped), mapped.length};
    rl_log_unmap(mapped);
    return copy;
}

static int write_sample(void **state) {
    static sample s;
    uint64_t seed = 1;
    size_t end = 0;
    s = (sample){.file = memfd_create("log", MFD_CLOEXEC)};
    for (size_t r = 0; r < RECORDS; r++) {
        char *bytes = rl_arena_alloc(&s.arena, LENGTHS[r] + 1, 1);
        for (size_t i = 0; i < LENGTHS[r]; i++)
            bytes[i] = (char)next_random(&seed);
        s.records[r] = (rl_slice){bytes, LENGTHS[r]};
        assert_true(rl_log_append(s.file, SALT, &end, s.records[r]));
        s.starts[r + 1] = end;
    }
    s.bytes = contents(&s);
    *state = &s;
    return 0;
}

static int release_sample(void **state) {
    sample *s = *state;
    rl_arena_release(&s->arena);
    return close(s->file);
}

static void expect_record(rl_log_reader *reader, rl_slice expected) {
    rl_slice record;
    assert_true(rl_log_next(&record, reader));
    assert_true(rl_slice_equal(record, expected));
}

static void expect_end(rl_log_reader *reader, size_t end) {
    assert_false(rl_log_next(&(rl_slice){0}, reader));
    assert_int_equal(reader->end, end);
}

static rl_log_reader after_the_sample(sample *s) {
    return (rl_log_reader){contents(s), SALT, .end = s->starts[RECORDS]};
}

/* Each prefix is in memory of just its size, so that a sanitizer sees a read beyond it. */
static void a_log_cut_at_any_byte_has_the_records_that_are_whole(void **state) {
    const sample *s = *state;
    for (size_t length = 0; length <= s->bytes.length; length++) {
        char *prefix = length ? malloc(length) : NULL;
        if (prefix)
            memcpy(prefix, s->bytes.data, length);
        rl_log_reader reader = {{prefix, length}, .salt = SALT};
        size_t r = 0;
        for (; r < RECORDS && s->starts[r + 1] <= length; r++)
            expect_record(&reader, s->records[r]);
        expect_end(&reader, s->starts[r]);
        assert_int_equal(reader.damaged_bytes, 0);
        free(prefix);

        for (reader.bytes = s->bytes; r < RECORDS; r++)
            expect_record(&reader, s->records[r]);
    }
}

static void any_flipped_bit_costs_one_record(void **state) {
    sample *s = *state;
    char *bytes = rl_copy(&s->arena, s->bytes);
    for (size_t bit = 0, hit = 0; bit < 8 * s->bytes.length; bit++) {
        hit += bit / 8 == s->starts[hit + 1];
        bytes[bit / 8] = (char)(s->bytes.data[bit / 8] ^ 1 << bit % 8);
        rl_log_reader reader = {{bytes, s->bytes.length}, .salt = SALT};
        for (size_t r = 0; r < RECORDS; r++)
            if (r != hit)
                expect_record(&reader, s->records[r]);
        bool is_tail = hit == RECORDS - 1;
        expect_end(&reader, s->starts[RECORDS - is_tail]);
        assert_int_equal(reader.damaged_bytes, is_tail ? 0 : RL_LOG_FRAME_BYTES + LENGTHS[hit]);
        assert_int_equal(reader.first_damage, is_tail ? 0 : s->starts[hit]);
        bytes[bit / 8] = s->bytes.data[bit / 8];
    }
}

static void stretches_of_damage_are_added_up(void **state) {
    sample *s = *state;
    char *bytes = rl_copy(&s->arena, s->bytes);
    memset(bytes + s->starts[1], 0, s->starts[3] + 9 - s->starts[1]);
    memset(bytes + s->starts[5], 0xFF, 3);
    rl_log_reader reader = {{bytes, s->bytes.length}, .salt = SALT};
    expect_record(&reader, s->records[0]);
    expect_record(&reader, s->records[4]);
    expect_record(&reader, s->records[6]);
    assert_int_equal(reader.first_damage, s->starts[1]);
    assert_int_equal(reader.damaged_bytes,
                     s->starts[4] - s->starts[1] + s->starts[6] - s->starts[5]);
}

static void another_salt_finds_nothing(void **state) {
    const sample *s = *state;
    for (uint64_t salt = 0; salt < 2 * SALT; salt++)
        if (salt != SALT)
            expect_end(&(rl_log_reader){s->bytes, .salt = salt}, 0);
}

static void a_log_inside_a_damaged_record_is_not_taken_for_records(void **state) {
    sample *s = *state;
    size_t end = s->starts[RECORDS];
    assert_true(rl_log_append(s->file, SALT, &end, s->bytes));
    assert_true(rl_log_append(s->file, SALT, &end, rl_slice_of("after")));
    assert_int_equal(pwrite(s->file, "?", 1, (off_t)s->starts[RECORDS]), 1);
    rl_log_reader reader = after_the_sample(s);
    expect_record(&reader, rl_slice_of("after"));
    expect_end(&reader, end);
}

static void a_record_that_failed_is_written_over(void **state) {
    sample *s = *state;
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t room = 0; room < RL_LOG_FRAME_BYTES + LENGTHS[3]; room++) {
        size_t end = s->starts[RECORDS];
        assert_int_equal(ftruncate(s->file, (off_t)end), 0);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){end + room, usual.rlim_max});
        bool is_written = rl_log_append(s->file, SALT, &end, s->records[3]);
        int cause = errno;
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_false(is_written);
        assert_int_equal(cause, EFBIG);
        assert_int_equal(end, s->starts[RECORDS]);

        assert_true(rl_log_append(s->file, SALT, &end, s->records[0]));
        rl_log_reader reader = after_the_sample(s);
        expect_record(&reader, s->records[0]);
        expect_end(&reader, end);
        assert_int_equal(reader.damaged_bytes, 0);
    }
}

static void an_overlong_record_is_refused(void **state) {
    sample *s = *state;
    size_t end = s->bytes.length;
    assert_false(
        rl_log_append(s->file, SALT, &end, (rl_slice){"", (size_t)RL_LOG_MOST_RECORD_BYTES + 1}));
    assert_int_equal(errno, EMSGSIZE);
    assert_true(rl_slice_equal(contents(s), s->bytes));
}

#define sample_test(test) cmocka_unit_test_setup_teardown(test, write_sample, release_sample)

int main(void) {
    const struct CMUnitTest tests[] = {
        sample_test(a_log_cut_at_any_byte_has_the_records_that_are_whole),
        sample_test(any_flipped_bit_costs_one_record),
        sample_test(stretches_of_damage_are_added_up),
        sample_test(another_salt_finds_nothing),
        sample_test(a_log_inside_a_damaged_record_is_not_taken_for_records),
        sample_test(a_record_that_failed_is_written_over),
        sample_test(an_overlong_record_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
