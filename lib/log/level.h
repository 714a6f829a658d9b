/* Categories, and which of their levels are on. */
#pragma once

#include <lumina/log.h>

enum {
    LUM_LEVEL_COUNT = LUM_LEVEL_ERROR + 1,
    LUM_CATEGORY_NAME_SIZE = 64
};

const char *lum_log_level_name(lum_log_level level);

/* What an opened site's gate stands for. The name lasts as long as the process. */
const char *lum_log_gate_category(const char *gate);
lum_log_level lum_log_gate_level(const char *gate);
