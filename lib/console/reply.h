/* A command's answer. The command names its values once, and they become either JSON or lines of "name: value". A name
 * is NULL within a list. */
#pragma once

#include "base/vector.h"
#include "world/type_info.h"

enum {
    LUM_MAX_REPLY_SIZE = 16 << 20
};

/* All zeroes is empty, and for people. */
typedef struct lum_reply {
    lum_vector bytes;
    bool is_json;
    bool is_bare;    /* people get the values without their names */
    bool is_cut;     /* something did not fit */
    bool has_member; /* the innermost object or list has */
    size_t depth, indent;
    char closers[8];
} lum_reply;

/* People see no list, and an object only if it has a name. */
void lum_reply_open_object(lum_reply *reply, const char *name);
void lum_reply_open_list(lum_reply *reply, const char *name);
void lum_reply_close(lum_reply *reply);

/* The format has to make a number, or true or false. */
void lum_reply_number(lum_reply *reply, const char *name, const char *format, ...) LUM_PRINTF(3, 4);
void lum_reply_text(lum_reply *reply, const char *name, const char *text);

/* `bytes` are those of the leaf, not of the whole value. */
void lum_reply_leaf(lum_reply *reply, const char *name, const lum_leaf *leaf, const char *bytes);

/* As it is, for what lays itself out. */
void lum_reply_print(lum_reply *reply, const char *format, ...) LUM_PRINTF(2, 3);
