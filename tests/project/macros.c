/* Uses of the public macros, compiled as C11 and as C++17. Those defined as LUM_X(...) LUM_DESC(...) are found and
 * expanded by headers.sh, and need no line here. */
#include <lumina.h>

typedef struct sample_desc {
    size_t size;
    lum_time period;
} sample_desc;

void take_sample(const sample_desc *desc);

void use_base(void)
{
    take_sample(LUM_DESC(sample_desc, .period = LUM_SECONDS(1) + LUM_MILLISECONDS(0.5) + LUM_MICROSECONDS(1)));
}

void use_log_and_trace(void)
{
    LUM_ZONE("outer");
    LUM_ZONE("inner");
    LUM_LOG_DEBUG("sample", "plain");
    LUM_LOG_INFO("sample", "%d", 1);
    LUM_LOG_WARNING("sample", "%f", 2.0);
    LUM_LOG_ERROR("sample", "%s", "three");
}
