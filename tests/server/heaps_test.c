/* What a burst of work leaves in the heaps. */
#include "base/thread.h"
#include "server/heaps.h"

#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>
#include <malloc.h>
#include <stdlib.h>

#if defined __GLIBC__ && !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
enum { MB = 1 << 20, BLOCKS = 20 };

/* By default the first block teaches glibc to keep all the others. */
static void *burst(void *context) {
    void *volatile large = malloc((size_t)BLOCKS * MB);
    free(large);
    void *volatile blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = malloc(MB);
    for (int i = 0; i < BLOCKS; i++)
        free(blocks[i]);
    return context;
}

static void a_threads_heap_keeps_little_at_its_end(void **state) {
    (void)state;
    rl_heaps_limit();
    pthread_t thread;
    assert_int_equal(rl_thread_start(&thread, burst, NULL, NULL), RL_OK);
    pthread_join(thread, NULL);
    assert_in_range(mallinfo2().arena, 1, 9 * MB);
}
#else
static void a_threads_heap_keeps_little_at_its_end(void **state) {
    (void)state;
    skip(); /* the heaps are not glibc's */
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_threads_heap_keeps_little_at_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
