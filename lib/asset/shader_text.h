/* The lines of a GLSL file, and the files that it includes. */
#pragma once

#include <lumina/status.h>

enum {
    LUM_MAX_SHADER_SIZE = 256 * 1024 /* of one file, and of a shader with all that it includes */
};

/* Start it with the text, and zeroes. */
typedef struct lum_glsl_reader {
    const char *next, *end;
    uint32_t line_number;
    bool is_in_comment;
} lum_glsl_reader;

typedef struct lum_glsl_line {
    const char *text; /* without its ending */
    size_t length;
    const char *include; /* the path of an #include "PATH"; otherwise NULL */
    size_t include_length;
    bool is_version; /* it is a #version */
} lum_glsl_line;

/* Takes any line ending, and skips a byte order mark. Returns false at the end. */
bool lum_glsl_read_line(lum_glsl_reader *reader, lum_glsl_line *line);

/* Refuses what is too long, or is not text. */
lum_status lum_glsl_check(const char *bytes, size_t size);
