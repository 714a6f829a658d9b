#include "engine/host.h"

#include <stdarg.h>
#include <stdio.h>

lum_engine *engine;
char story[4096];

const char *workers(int round)
{
    return (const char *[]){ "--workers 0", "--workers 1", "--workers 8", "--workers 2 --chaos 7" }[round];
}

static void create_engine(const lum_module *module, const char *format, va_list arguments)
{
    static char line[512], *words[64] = { "test", "--headless" };
    int count = 2;
    vsnprintf(line, sizeof line, format, arguments);
    for (char *rest = line, *word; (word = strtok_r(rest, " ", &rest));)
        words[count++] = word;
    words[count] = NULL;
    engine = lum_engine_create(LUM_ENGINE(.argc = count, .argv = words, .module = module));
    REQUIRE(engine);
}

int run_module(const lum_module *module, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    create_engine(module, format, arguments);
    va_end(arguments);
    const int status = lum_engine_run(engine);
    lum_engine_destroy(engine);
    return status;
}

void start_module(const lum_module *module, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    create_engine(module, format, arguments);
    va_end(arguments);
    REQUIRE_OK(lum_engine_start(engine));
}

void tell(const char *format, ...)
{
    const size_t length = strlen(story);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(story + length, sizeof story - length, format, arguments);
    va_end(arguments);
}
