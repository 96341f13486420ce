/* The state in which a put or a get leaves its caller's processor. */
#include "stage/cargo.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>

static bool uses_upper_halves(void) {
    enum { OF_AVX = 1 << 2, OF_AVX512 = 1 << 6 };
    uint32_t in_use, high;
    __asm__ volatile("xgetbv" : "=a"(in_use), "=d"(high) : "c"(1) : "memory");
    return in_use & (OF_AVX | OF_AVX512);
}

/* Not every processor tells which registers are in use, or tells it promptly. */
static bool can_tell(void) {
    enum { STATE_LEAF = 13, TELLS_USE = 1 << 2 };
    unsigned features, b, c, d;
    if (!__builtin_cpu_supports("avx") ||
        !__get_cpuid_count(STATE_LEAF, 1, &features, &b, &c, &d) || !(features & TELLS_USE))
        return false;
    __asm__ volatile("vzeroupper");
    return !uses_upper_halves();
}
#else
static bool uses_upper_halves(void) {
    return false;
}

static bool can_tell(void) {
    return false;
}
#endif

static void sums_leave_no_wide_register_in_use(void **state) {
    (void)state;
    if (!can_tell())
        skip();
    enum { POINTS = 2 * RL_CARGO_CHUNK / sizeof(double) };
    static double values[POINTS];
    const rl_cargo cargo = {RL_FIELD_F64, {.high = {POINTS, 1, 1}}, .stamp = 1};
    int buffer = memfd_create("cargo", MFD_CLOEXEC);
    uint64_t digest;
    rl_error err;

    assert_int_equal(rl_cargo_load(&digest, buffer, &cargo, values, &err), RL_OK);
    assert_false(uses_upper_halves());
    assert_int_equal(rl_cargo_unload(values, cargo.box, buffer, &cargo, &err), RL_OK);
    assert_false(uses_upper_halves());

    void *mapped = mmap(NULL, rl_cargo_size(&cargo), PROT_READ, MAP_SHARED, buffer, 0);
    assert_true(mapped != MAP_FAILED && rl_cargo_is_intact(&cargo, mapped));
    assert_false(uses_upper_halves());
    munmap(mapped, rl_cargo_size(&cargo));
    close(buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sums_leave_no_wide_register_in_use)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
