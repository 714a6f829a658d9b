/* A libFuzzer target for the console. An input is lines, of which those that would write files or pause are only split.
 */
#include "base/value_parser.h"
#include "fuzz/engine.h"

static lum_request *requests[8];

static bool is_harmless(const char *name)
{
    static const char *const others[] = { "trace", "save", "dump", "pause", "step", "stop", "log-level" };
    for (size_t i = 0; name && i < LUM_COUNT_OF(others); i++)
        if (lum_word_is(name, others[i]))
            return false;
    return name;
}

static void give(lum_engine *engine)
{
    for (size_t i = 0; i < LUM_COUNT_OF(requests); i++) {
        if (requests[i] && is_harmless(requests[i]->name)) {
            lum_console_give(lum_console_of(engine), requests[i]);
            lum_console_poll(lum_console_of(engine), requests[i]);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *next = (const char *)data, *const last = next + size;
    bool has_command = false;
    for (size_t i = 0; i < LUM_COUNT_OF(requests); i++) {
        const char *end = memchr(next, '\n', (size_t)(last - next));
        requests[i] = next < last ? lum_request_create(next, (size_t)((end ? end : last) - next)) : NULL;
        has_command |= requests[i] && requests[i]->name;
        next = end ? end + 1 : last;
    }
    if (has_command)
        run_briefly(give);
    for (size_t i = 0; i < LUM_COUNT_OF(requests); i++) {
        const lum_vector *answer = requests[i] ? &requests[i]->reply.bytes : &(lum_vector){ 0 };
        for (size_t at = 0; at < answer->length; at++)
            LUM_ASSERT((unsigned char)answer->bytes[at] >= ' ' || answer->bytes[at] == '\n');
        lum_request_release(requests[i]);
    }
    return 0;
}

/* It leaves its seeds in the folder "corpus". */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    FILE *seed = fopen("corpus/seed", "w");
    fputs("set v 1, 2 3\n--json get\nset t \"a\\\"\"\nset l 0x10\nentity a\n--json help\nmetrics\nreload config\n",
          seed);
    start_engine(declare_settings);
    return fclose(seed);
}
