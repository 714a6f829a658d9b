/* Edits and shows the overlay's command line.
 *
 * The key to the left of 1 opens it, whatever the layout prints on that. */
#include "ui/console_panel.h"

#include <stdio.h>

enum {
    TRANSCRIPT_SIZE = 32 * 1024
};

/* The oldest lines make room. */
static void transcribe(lum_prompt *prompt, const char *bytes, size_t length)
{
    lum_vector *all = &prompt->transcript;
    if (!lum_vector_append(all, bytes, length, "the console") || all->length <= TRANSCRIPT_SIZE)
        return;
    const char *end = memchr(all->bytes + all->length - TRANSCRIPT_SIZE, '\n', TRANSCRIPT_SIZE);
    const size_t dropped = end ? (size_t)(end + 1 - all->bytes) : all->length;
    memmove(all->bytes, all->bytes + dropped, all->length -= dropped);
}

static void transcribe_line(lum_prompt *prompt, const char *before, const char *line)
{
    char buffer[LUM_MESSAGE_SIZE * LUM_TERMINAL_GROWTH + 16];
    lum_text text = LUM_TEXT_IN(buffer);
    lum_text_add_string(&text, before);
    lum_text_add_terminal(&text, line, strlen(line));
    lum_text_add_string(&text, "\n");
    transcribe(prompt, buffer, text.length);
}

static void collect(lum_prompt *prompt, lum_console *console)
{
    lum_request *request = prompt->request;
    if (!request || !lum_console_poll(console, request))
        return;
    transcribe(prompt, request->reply.bytes.bytes, request->reply.bytes.length);
    if (request->outcome.status != LUM_OK)
        transcribe_line(prompt, "error: ", request->outcome.message);
    lum_request_release(request);
    prompt->request = NULL;
}

/* An answer that is still due is given up, though not its command. */
static void enter(lum_prompt *prompt, lum_console *console)
{
    collect(prompt, console);
    lum_request_release(prompt->request);
    transcribe_line(prompt, "> ", prompt->line);
    if ((prompt->request = lum_request_create(prompt->line, strlen(prompt->line))))
        lum_console_give(console, prompt->request);
    memcpy(prompt->previous, prompt->line, sizeof prompt->line);
    *prompt->line = '\0';
}

static void take_key(lum_prompt *prompt, lum_console *console, lum_control key)
{
    const size_t length = strlen(prompt->line);
    if (key == LUM_KEY_BACKSPACE && length)
        prompt->line[(unsigned char)prompt->line[length - 1] < 0x80 ? length - 1
                                                                    : lum_utf8_trim(prompt->line, length - 1)] = '\0';
    else if ((key == LUM_KEY_ENTER || key == LUM_KEY_NUMBER_ENTER) && length)
        enter(prompt, console);
    else if (key == LUM_KEY_UP)
        memcpy(prompt->line, prompt->previous, sizeof prompt->line);
    else if (key == LUM_KEY_ESCAPE)
        prompt->is_open = false;
}

bool lum_prompt_take(lum_prompt *prompt, lum_console *console, const lum_control_event *event)
{
    const bool is_press = event->kind == LUM_CONTROL_CHANGED && event->value > 0;
    const bool is_key = (is_press || event->kind == LUM_CONTROL_REPEATED) && event->control < LUM_MOUSE_LEFT;
    if (is_key && (prompt->skips_text = event->control == LUM_KEY_GRAVE)) {
        prompt->is_open ^= is_press;
        return true;
    }
    if (event->kind == LUM_TEXT_TYPED && prompt->skips_text)
        return true;
    if (!prompt->is_open || !(is_key || event->kind == LUM_TEXT_TYPED))
        return false;
    const size_t length = strlen(prompt->line);
    if (is_key)
        take_key(prompt, console, event->control);
    else if (length + sizeof event->text < sizeof prompt->line)
        snprintf(prompt->line + length, sizeof event->text, "%.7s", event->text);
    return true;
}

void lum_prompt_show(lum_prompt *prompt, lum_console *console, const lum_toolkit_driver *toolkit)
{
    char line[sizeof prompt->line + 8];
    collect(prompt, console);
    if (!prompt->is_open)
        return;
    if (toolkit->begin_panel("Console", &(lum_vec4){ 0.3f, 0.01f, 0.4f, 0.5f })) {
        if (prompt->transcript.length)
            toolkit->text(prompt->transcript.bytes, prompt->transcript.length - 1);
        toolkit->text(line, (size_t)snprintf(line, sizeof line, "> %s_", prompt->line));
        toolkit->follow_end();
    }
    toolkit->end_panel();
}

void lum_prompt_free(lum_prompt *prompt)
{
    lum_request_release(prompt->request);
    lum_vector_free(&prompt->transcript);
}
