/* Splits a command line into words, and keeps its outcome.
 *
 * Blanks part the words of a line, except between double quotes. There, a backslash makes the next character plain. */
#include "console/request.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char blanks[] = " \t\r\n", byte_order_mark[] = "\xef\xbb\xbf";

/* Returns where the word ends, or NULL if a quote is open. */
static const char *copy_word(const char *next, char **letters)
{
    bool is_quoted = false;
    for (; *next && (is_quoted || !strchr(blanks, *next)); next++) {
        if (*next == '"')
            is_quoted = !is_quoted;
        else
            *(*letters)++ = *(next += is_quoted && *next == '\\' && next[1]);
    }
    *(*letters)++ = '\0';
    return is_quoted ? NULL : next;
}

static lum_status split(lum_request *request)
{
    char *letters = request->letters;
    const char *next = request->line;
    size_t count = 0;
    while (*(next += strspn(next, blanks))) {
        if (count == LUM_MAX_WORDS + 1)
            return lum_fail(LUM_ERROR_INVALID, "a command takes at most %d words", LUM_MAX_WORDS);
        request->words[count] = letters;
        if (!(next = copy_word(next, &letters)))
            return lum_fail(LUM_ERROR_INVALID, "a quote is not closed");
        if (count == 0 && strcmp(request->words[0], "--json") == 0)
            request->reply.is_json = true;
        else
            count++;
    }
    if (!count)
        return lum_fail(LUM_ERROR_INVALID, "no command is given; \"help\" lists them");
    request->name = request->words[0];
    request->call.words = request->words + 1;
    request->call.count = count - 1;
    return LUM_OK;
}

static lum_status take_line(lum_request *request, const char *line, size_t length)
{
    const size_t mark = strlen(byte_order_mark);
    const size_t skipped = length >= mark && memcmp(line, byte_order_mark, mark) == 0 ? mark : 0;
    if (length >= LUM_MAX_LINE_SIZE)
        return lum_fail(LUM_ERROR_INVALID, "a line has at most %d bytes", LUM_MAX_LINE_SIZE - 1);
    if (memchr(line, '\0', length))
        return lum_fail(LUM_ERROR_INVALID, "the line holds a zero byte");
    memcpy(request->line, line + skipped, length - skipped);
    return split(request);
}

lum_request *lum_request_create(const char *line, size_t length)
{
    lum_request *request = lum_allocate(1, sizeof *request, "a command");
    if (!request)
        return NULL;
    request->call.size = sizeof request->call;
    request->holders = 1;
    request->given_at = lum_clock_now();
    const lum_status status = take_line(request, line, length);
    lum_reply_open_object(&request->reply, NULL);
    if (status != LUM_OK)
        lum_request_finish(request, status);
    return request;
}

void lum_request_release(lum_request *request)
{
    if (!request || atomic_fetch_sub(&request->holders, 1) > 1)
        return;
    lum_vector_free(&request->reply.bytes);
    free(request);
}

void lum_request_finish(lum_request *request, lum_status status)
{
    lum_reply *reply = &request->reply;
    if (status == LUM_OK && reply->is_cut)
        status = lum_fail(LUM_ERROR_LIMIT, "the answer is past the limit of %d MiB", LUM_MAX_REPLY_SIZE >> 20);
    lum_error_keep(&request->outcome, status);
    if (status != LUM_OK) {
        *reply = (lum_reply){ { reply->bytes.bytes, 0, reply->bytes.capacity }, .is_json = reply->is_json };
        lum_reply_open_object(reply, NULL);
        if (reply->is_json)
            lum_reply_text(reply, "error", request->outcome.message);
    }
    while (reply->depth)
        lum_reply_close(reply);
    atomic_store(&request->is_done, true);
}

void lum_line_add_word(lum_text *line, const char *word)
{
    lum_text_add_string(line, " \"");
    for (; *word; word++) {
        lum_text_add(line, "\\", *word == '"' || *word == '\\');
        lum_text_add(line, word, 1);
    }
    lum_text_add_string(line, "\"");
}

void lum_console_print(lum_console_call *call, const char *format, ...)
{
    char line[LUM_MAX_LINE_SIZE];
    if (!call || !format)
        return;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    line[lum_utf8_trim(line, LUM_MIN((size_t)LUM_MAX(length, 0), sizeof line - 1))] = '\0';
    lum_reply_text(&lum_request_of(call)->reply, NULL, line);
}
