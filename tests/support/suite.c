#include "support/suite.h"

#include "base/call.h"

#include <stdlib.h>
#include <string.h>

nmti_task *task;

static void begin_task(void)
{
    static nmti_task storage;
    task = &storage;
    nmti_task_begin(task, &(nmt_job){.threads = 3});
}

static void end_task(void)
{
    nmti_task_end(task, false, NULL);
}

void assert_refusal(bool refused, const char *call, const char *words)
{
    ck_assert_msg(refused, "%s succeeded", call);
    ck_assert_msg(strstr(task->error.message, words), "%s said \"%s\", without \"%s\"", call,
                  task->error.message, words);
    ck_assert(nmti_clear_error(task));
}

uint32_t random_bits(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 32);
}

float random_between(uint64_t *seed, float low, float high)
{
    return low + (high - low) * (float)(random_bits(seed) >> 8) / (1 << 24);
}

int main(int argc, char **argv)
{
    (void)argc;
    TCase *tests = tcase_create("tests");
    tcase_add_checked_fixture(tests, begin_task, end_task);
    tcase_set_timeout(tests, 300);
    add_tests(tests);

    Suite *suite = suite_create(basename(argv[0]));
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
