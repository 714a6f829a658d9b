/* The table of the driver that compiles GLSL. */
#pragma once

#include "base/driver.h"

enum {
    LUM_SHADER_DRIVER_VERSION = 1,
    LUM_SHADER_STACK_SIZE = 64 << 20, /* the compiler recurses as deep as an expression is long */
};

typedef struct lum_compiled_shader {
    uint32_t *words; /* SPIR-V */
    size_t size;     /* in bytes */
    char *errors;    /* one on each line; NULL unless the source is at fault */
} lum_compiled_shader;

typedef struct lum_shader_driver {
    lum_driver_header header;

    /* Any thread, and many at once; never parks. The caller frees both pointers. */
    lum_status (*compile)(const char *source, bool is_fragment, lum_compiled_shader *result);
} lum_shader_driver;
