/* Categories, and which of their levels are on. */
#pragma once

#include "base/text.h"

#include <lumina/log.h>

enum {
    LUM_LEVEL_COUNT = LUM_LOG_LEVEL_ERROR + 1,
    LUM_CATEGORY_NAME_SIZE = 64
};

const char *lum_log_level_name(lum_log_level level);

/* What an opened site's gate stands for. The name lasts as long as the process. */
const char *lum_log_gate_category(const char *gate);
lum_log_level lum_log_gate_level(const char *gate);

/* Fails as lum_log_set_levels would, and changes nothing. */
lum_status lum_log_check_levels(const char *levels);

/* Appends the list that is in force. */
void lum_log_describe_levels(lum_text *text);
