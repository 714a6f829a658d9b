/* Formats a command's answer.
 *
 * Whatever comes from a user or a module is escaped here, for JSON or for a terminal. */
#include "console/reply.h"

#include "log/format_parser.h"
#include "world/print.h"

#include <stdarg.h>
#include <stdio.h>

/* An empty text if there is no room. */
static lum_text room_for(lum_reply *reply, size_t size)
{
    static char none[1];
    reply->is_cut |= reply->bytes.length + size > LUM_MAX_REPLY_SIZE ||
                     !lum_vector_reserve(&reply->bytes, reply->bytes.length + size + 1, "a command's answer");
    return reply->is_cut ? (lum_text){ .bytes = none }
                         : lum_text_in(reply->bytes.bytes + reply->bytes.length, size + 1);
}

static void print_list(lum_reply *reply, const char *format, va_list arguments) LUM_PRINTF(2, 0);
static void print_list(lum_reply *reply, const char *format, va_list arguments)
{
    lum_text room = room_for(reply, 4096);
    if (room.capacity)
        lum_print_list_in_c_locale(&room, format, arguments);
    reply->bytes.length += room.length;
}

void lum_reply_print(lum_reply *reply, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_list(reply, format, arguments);
    va_end(arguments);
}

static void add_quoted(lum_reply *reply, const char *bytes, size_t length)
{
    lum_text room = room_for(reply, length * LUM_JSON_GROWTH + 2);
    lum_text_add(&room, "\"", reply->is_json);
    (reply->is_json ? lum_text_add_json : lum_text_add_terminal)(&room, bytes, length);
    lum_text_add(&room, "\"", reply->is_json);
    reply->bytes.length += room.length;
}

static void begin_value(lum_reply *reply, const char *name)
{
    if (reply->is_json)
        lum_reply_print(reply, "%s", reply->has_member ? "," : "");
    else
        lum_reply_print(reply, "%*s", 2 * (int)reply->indent, "");
    reply->has_member = true;
    if (name && (reply->is_json || !reply->is_bare)) {
        add_quoted(reply, name, strlen(name));
        lum_reply_print(reply, "%s", reply->is_json ? ":" : ": ");
    }
}

static void end_value(lum_reply *reply)
{
    if (!reply->is_json)
        lum_reply_print(reply, "\n");
}

static void open_with(lum_reply *reply, const char *name, const char brackets[2])
{
    const bool indents = !reply->is_json && name && *brackets == '{';
    if (reply->is_json || indents)
        begin_value(reply, name);
    if (indents && !reply->is_cut)
        reply->bytes.bytes[reply->bytes.length - 1] = '\n';
    if (reply->is_json)
        lum_reply_print(reply, "%c", *brackets);
    reply->closers[reply->depth++] = reply->is_json || indents ? brackets[1] : '\0';
    reply->indent += indents;
    reply->has_member = false;
}

void lum_reply_open_object(lum_reply *reply, const char *name)
{
    open_with(reply, name, "{}");
}

void lum_reply_open_list(lum_reply *reply, const char *name)
{
    open_with(reply, name, "[]");
}

void lum_reply_close(lum_reply *reply)
{
    const char closer = reply->closers[--reply->depth];
    if (reply->is_json)
        lum_reply_print(reply, "%c%s", closer, reply->depth ? "" : "\n");
    else if (closer)
        reply->indent--;
    reply->has_member = true;
}

void lum_reply_number(lum_reply *reply, const char *name, const char *format, ...)
{
    va_list arguments;
    begin_value(reply, name);
    va_start(arguments, format);
    print_list(reply, format, arguments);
    va_end(arguments);
    end_value(reply);
}

void lum_reply_text(lum_reply *reply, const char *name, const char *text)
{
    begin_value(reply, name);
    add_quoted(reply, text, strlen(text));
    end_value(reply);
}

/* JSON has no number for a handle, for infinity or for NaN, so those are strings. */
static void add_scalar(lum_reply *reply, lum_field_type scalar, const char *bytes)
{
    char word[32];
    lum_text text = LUM_TEXT_IN(word);
    lum_describe_scalar(&text, scalar, bytes, true);
    if (strchr(lum_text_string(&text), 'n') || scalar >= LUM_TYPE_ENTITY)
        add_quoted(reply, word, text.length);
    else
        lum_reply_print(reply, "%s", word);
}

void lum_reply_leaf(lum_reply *reply, const char *name, const lum_leaf *leaf, const char *bytes)
{
    begin_value(reply, name);
    if (leaf->scalar == LUM_TYPE_CHAR) {
        add_quoted(reply, bytes, strnlen(bytes, leaf->count));
    } else {
        const bool is_list = reply->is_json && leaf->count > 1;
        for (uint32_t i = 0; i < leaf->count; i++) {
            lum_reply_print(reply, "%s", is_list ? (i ? "," : "[") : (i ? " " : ""));
            add_scalar(reply, leaf->scalar, bytes + i * lum_scalar_size(leaf->scalar));
        }
        lum_reply_print(reply, "%s", is_list ? "]" : "");
    }
    end_value(reply);
}
