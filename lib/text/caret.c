/* Places and moves carets. Within this file a position is the index of the character that follows it.
 *
 * Between two directions a position has two places on the screen. The caret takes the one beside the character of the
 * lower bidirectional level, so each position has a place of its own, and the arrow keys reach them all. */
#include "text/caret.h"

#include <math.h>

static const float touching = 1e-3f; /* ems */

static bool is_stop(const lum_text_layout *layout, uint32_t position)
{
    return !position || position == layout->count || layout->shaped.characters[position].starts_grapheme;
}

static uint32_t position_of(const lum_text_layout *layout, size_t offset)
{
    uint32_t position = layout->count;
    while (position && (layout->offsets[position] > offset || !is_stop(layout, position)))
        position--;
    return position;
}

/* Where a line wraps, the position is at the start of the next. */
static uint32_t line_of(const lum_text_layout *layout, uint32_t position)
{
    uint32_t line = layout->shaped.line_count - 1;
    while (line && layout->shaped.lines[line].first > position)
        line--;
    return line;
}

static uint32_t last_stop(const lum_text_layout *layout, uint32_t line)
{
    const lum_text_line *own = &layout->shaped.lines[line];
    const bool wraps = line + 1 < layout->shaped.line_count && own[1].first == own->end;
    uint32_t position = own->end - (wraps && own->end > own->first);
    while (position > own->first && !is_stop(layout, position))
        position--;
    return position;
}

/* In ems, from the line's left end. */
static float x_of(const lum_text_layout *layout, const lum_text_line *line, uint32_t position)
{
    if (position <= line->first || position >= line->end)
        return (position <= line->first) == line->is_right_to_left ? line->width : 0;
    const lum_text_character *after = &layout->shaped.characters[position], *before = after - 1;
    if (before->level < after->level)
        return before->level % 2 ? before->left : before->right;
    return after->level % 2 ? after->right : after->left;
}

static lum_box box_in_line(const lum_text_block *block, uint32_t line, float left, float right)
{
    const lum_vec2 corner = lum_text_block_place_line(block, line);
    const float em = block->format.font_size;
    return (lum_box){ { corner.x + left * em, corner.y }, { corner.x + right * em, corner.y + block->line_height } };
}

lum_box lum_caret_box(const lum_text_block *block, size_t offset)
{
    const lum_text_layout *layout = block->layout;
    const uint32_t position = position_of(layout, offset), line = line_of(layout, position);
    const float x = x_of(layout, &layout->shaped.lines[line], position);
    return box_in_line(block, line, x, x);
}

size_t lum_caret_nearest(const lum_text_block *block, lum_vec2 point)
{
    const lum_text_layout *layout = block->layout;
    const float row = point.y / block->line_height, last_row = (float)(layout->shaped.line_count - 1);
    const uint32_t line = row > 0 ? (uint32_t)LUM_MIN(row, last_row) : 0;
    const lum_text_line *own = &layout->shaped.lines[line];
    float x = (point.x - lum_text_block_place_line(block, line).x) / block->format.font_size;
    x = x > 0 ? LUM_MIN(x, own->width) : 0;
    uint32_t nearest = own->first;
    for (uint32_t position = nearest, last = last_stop(layout, line); position <= last; position++)
        if (is_stop(layout, position) && fabsf(x_of(layout, own, position) - x) < fabsf(x_of(layout, own, nearest) - x))
            nearest = position;
    return layout->offsets[nearest];
}

static uint32_t step(const lum_text_layout *layout, uint32_t position, bool is_forward, bool by_words)
{
    while (is_forward ? position < layout->count : position > 0) {
        position = is_forward ? position + 1 : position - 1;
        const lum_text_character *at = &layout->shaped.characters[position];
        if (is_stop(layout, position) && (!by_words || (is_forward ? at->follows_word : at->starts_word)))
            break;
    }
    return position;
}

/* Whether `a` is shown nearer to the line's start than `b`. Characters with no width go by the order of the text. */
static bool is_shown_before(const lum_text_layout *layout, const lum_text_line *line, uint32_t a, uint32_t b)
{
    const float x_a = x_of(layout, line, a), x_b = x_of(layout, line, b);
    return x_a == x_b ? a < b : (x_a < x_b) != line->is_right_to_left;
}

/* The stop of the line that is shown next after `from`, or next before it. With none, it is `from`. */
static uint32_t next_shown(const lum_text_layout *layout, uint32_t line, uint32_t from, bool is_forward)
{
    const lum_text_line *own = &layout->shaped.lines[line];
    uint32_t next = from;
    for (uint32_t position = own->first, last = last_stop(layout, line); position <= last; position++)
        if (position != from && is_stop(layout, position) &&
            is_shown_before(layout, own, from, position) == is_forward &&
            (next == from || is_shown_before(layout, own, position, next) == is_forward))
            next = position;
    return next;
}

/* Forward is the way that the paragraph runs. */
static uint32_t step_as_shown(const lum_text_layout *layout, uint32_t position, bool is_forward)
{
    const uint32_t line = line_of(layout, position), next = next_shown(layout, line, position, is_forward);
    if (next != position)
        return next;
    if (is_forward)
        return line + 1 < layout->shaped.line_count ? layout->shaped.lines[line + 1].first : position;
    return line ? last_stop(layout, line - 1) : position;
}

size_t lum_caret_moved(const lum_text_block *block, size_t offset, lum_caret_move move)
{
    const lum_text_layout *layout = block->layout;
    const uint32_t position = position_of(layout, offset);
    const bool is_right_to_left = layout->shaped.lines[line_of(layout, position)].is_right_to_left;
    switch (move) {
    case LUM_CARET_LEFT:
    case LUM_CARET_RIGHT:
        return layout->offsets[step_as_shown(layout, position, (move == LUM_CARET_LEFT) == is_right_to_left)];
    case LUM_CARET_WORD_LEFT:
    case LUM_CARET_WORD_RIGHT:
        return layout->offsets[step(layout, position, (move == LUM_CARET_WORD_LEFT) == is_right_to_left, true)];
    case LUM_CARET_WORD_BACKWARD:
    case LUM_CARET_WORD_FORWARD:
        return layout->offsets[step(layout, position, move == LUM_CARET_WORD_FORWARD, true)];
    default:
        return layout->offsets[step(layout, position, move == LUM_CARET_FORWARD, false)];
    }
}

static bool select_in_line(const lum_text_block *block, uint32_t line, uint32_t first, uint32_t end, lum_vector *boxes)
{
    const lum_text_character *characters = block->layout->shaped.characters;
    while (first < end) {
        float left = characters[first].left, right = characters[first].right;
        for (first++; first < end; first++) {
            const lum_text_character *next = &characters[first];
            if (next->left > right + touching || next->right < left - touching)
                break;
            left = LUM_MIN(left, next->left);
            right = LUM_MAX(right, next->right);
        }
        const lum_box box = box_in_line(block, line, left, right);
        if (left < right && !lum_vector_append(boxes, &box, sizeof box, "a selection"))
            return false;
    }
    return true;
}

lum_status lum_caret_select(const lum_text_block *block, size_t from, size_t to, lum_vector *boxes)
{
    const lum_text_layout *layout = block->layout;
    const uint32_t first = position_of(layout, LUM_MIN(from, to)), end = position_of(layout, LUM_MAX(from, to));
    for (uint32_t i = 0; i < layout->shaped.line_count; i++) {
        const lum_text_line *line = &layout->shaped.lines[i];
        if (!select_in_line(block, i, LUM_MAX(first, line->first), LUM_MIN(end, line->end), boxes))
            return lum_error_status();
    }
    return LUM_OK;
}
