/* An INI file that can be edited. Each line that is not set comes out as it went in, whether or not it makes sense. */
#pragma once

#include "base/vector.h"

#include <lumina/status.h>

enum {
    LUM_MAX_INI_LINES = 16384
};

typedef struct lum_ini_line {
    char *bytes; /* without its ending; the three strings below are in the same allocation */
    size_t size;
    const char *section;     /* that it is in, or begins */
    const char *key, *value; /* NULL unless it has both. The value is without its quotes and its comment */
    const char *flaw;        /* why it makes no sense, or NULL */
    int number;              /* in the file; 0 if it has been set since */
    bool is_known;           /* somebody has looked for it */
} lum_ini_line;

/* All zeroes is empty. */
typedef struct lum_ini_document {
    lum_vector lines;
    bool has_bom, has_crlf;
} lum_ini_document;

/* A zero byte follows `bytes`. Free the document even if this fails. */
lum_status lum_ini_parse(lum_ini_document *document, const char *bytes, size_t size);

/* Appends to `bytes`. It leaves out the lines that have a zero byte, since they are not text. */
lum_status lum_ini_print(const lum_ini_document *document, lum_vector *bytes);

/* The last line with that key, until the next change; or NULL. Names are compared by lum_word_is. */
const lum_ini_line *lum_ini_find(lum_ini_document *document, const char *section, const char *key);

/* `key` is one that lum_ini_is_key accepts. With a `value` of NULL it removes the key. */
lum_status lum_ini_set(lum_ini_document *document, const char *section, const char *key, const char *value);

/* Whether it reads back as it is written. */
bool lum_ini_is_key(const char *key);

void lum_ini_free(lum_ini_document *document);

#define LUM_FOR_EACH_INI_LINE(line, document)                              \
    for (lum_ini_line *line = LUM_ITEMS(&(document)->lines, lum_ini_line); \
         line && (char *)line < (document)->lines.bytes + (document)->lines.length; line++)
