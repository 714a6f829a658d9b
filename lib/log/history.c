/* Keeps the latest lines in a ring, which a reader copies without a lock and then checks for having been
 * overwritten. */
#include "log/history.h"

#include "base/text.h"

#include <stdatomic.h>

enum {
    WORD = sizeof(uint64_t),
    SLOTS = 2 * LUM_HISTORY_LINES /* the spare ones give a reader time */
};

typedef struct slot {
    _Atomic size_t length;
    _Atomic uint64_t words[LUM_HISTORY_LINE_SIZE / WORD];
} slot;

static slot slots[SLOTS];
static _Atomic uint64_t line_count;

/* The releases pair with the reader's loads: one that sees a word of this line also sees the count before it. The count
 * has one writer, which reads it relaxed. */
void lum_log_history_add(const char *line, size_t length)
{
    char copy[LUM_HISTORY_LINE_SIZE];
    if (length > sizeof copy) {
        length = lum_utf8_trim(line, sizeof copy - 1) + 1;
        memcpy(copy, line, length - 1);
        copy[length - 1] = '\n';
        line = copy;
    }
    const uint64_t number = atomic_load_explicit(&line_count, memory_order_relaxed);
    slot *place = &slots[number % SLOTS];
    atomic_store_explicit(&place->length, length, memory_order_release);
    for (size_t done = 0; done < length; done += WORD) {
        uint64_t word = 0;
        if (length - done >= WORD)
            memcpy(&word, line + done, WORD);
        else
            memcpy(&word, line + done, length - done);
        atomic_store_explicit(&place->words[done / WORD], word, memory_order_release);
    }
    atomic_store_explicit(&line_count, number + 1, memory_order_release);
}

/* Fills the buffer from its end, newest line first. */
size_t lum_log_history_read(char *buffer, size_t size)
{
    const uint64_t count = line_count;
    size_t start = size;
    for (uint64_t number = count; number-- > 0 && count - number <= LUM_HISTORY_LINES;) {
        const slot *place = &slots[number % SLOTS];
        const size_t length = place->length;
        uint64_t words[LUM_COUNT_OF(place->words)];
        for (size_t i = 0; i * WORD < length; i++)
            words[i] = place->words[i];
        if (length > start || line_count - number >= SLOTS)
            break;
        start -= length;
        memcpy(buffer + start, words, length);
    }
    memmove(buffer, buffer + start, size - start);
    return size - start;
}
