/* Replaces what cannot be shown with U+FFFD, and leaves out the controls with which a name could reorder the sentence
 * around it: bidirectional overrides and embeddings, and isolates that their paragraph does not close. */
#include "text/sanitize.h"

#include "base/text.h"

enum {
    LEFT_OUT = 0,
    PARAGRAPH_SEPARATOR = 0x2029,
    FIRST_EMBEDDING = 0x202a,
    LAST_OVERRIDE = 0x202e,
    FIRST_ISOLATE = 0x2066,
    POP_ISOLATE = 0x2069,
    BYTE_ORDER_MARK = 0xfeff,
    REPLACEMENT = 0xfffd,

    MAX_ISOLATE_DEPTH = 8,
};

static uint32_t filter(uint32_t character, bool precedes_newline)
{
    if (character == '\r')
        return precedes_newline ? character : LEFT_OUT;
    if (character == BYTE_ORDER_MARK || (character >= FIRST_EMBEDDING && character <= LAST_OVERRIDE))
        return LEFT_OUT;
    const bool is_control = character < ' ' || (character >= 0x7f && character < 0xa0);
    return is_control && character != '\n' && character != '\t' ? REPLACEMENT : character;
}

/* Takes each control out, and puts back those that turn out to be a pair. */
static void leave_out_unpaired_isolates(uint32_t *characters, uint32_t count)
{
    struct {
        uint32_t index, character;
    } open[MAX_ISOLATE_DEPTH];
    uint32_t depth = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t character = characters[i];
        if (character == '\n' || character == PARAGRAPH_SEPARATOR)
            depth = 0;
        if (character < FIRST_ISOLATE || character > POP_ISOLATE)
            continue;
        characters[i] = LEFT_OUT;
        if (character != POP_ISOLATE && depth++ < MAX_ISOLATE_DEPTH) {
            open[depth - 1].index = i;
            open[depth - 1].character = character;
        } else if (character == POP_ISOLATE && depth && --depth < MAX_ISOLATE_DEPTH) {
            characters[open[depth].index] = open[depth].character;
            characters[i] = character;
        }
    }
}

uint32_t lum_text_sanitize(const char *bytes, uint32_t length, uint32_t *characters, uint32_t *offsets)
{
    uint32_t count = 0, kept = 0;
    for (uint32_t done = 0; done < length; count++) {
        uint32_t character;
        const uint32_t size = (uint32_t)lum_utf8_decode(bytes + done, length - done, &character);
        offsets[count] = done;
        done += LUM_MAX(size, 1);
        characters[count] = size ? filter(character, done < length && bytes[done] == '\n') : REPLACEMENT;
    }
    leave_out_unpaired_isolates(characters, count);
    for (uint32_t i = 0; i < count; i++) {
        offsets[kept] = kept ? offsets[i] : 0;
        characters[kept] = characters[i];
        kept += characters[i] != LEFT_OUT;
    }
    offsets[kept] = length;
    return kept;
}
