/* A module that logs and traces. It is built twice, with each BUILD's text at the same addresses. */
#include <lumina.h>

void module_run(void);

void module_run(void)
{
    LUM_ZONE(BUILD " zone");
    lum_trace_counter(BUILD " counter", 1);
    LUM_LOG_INFO(BUILD "-category", BUILD " format with %s", BUILD " string");
}
