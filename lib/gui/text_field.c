/* The caret, the selection and the clipboard of a text field. */
#include "gui/text_field.h"

#include "base/text.h"
#include "gui/layout.h"
#include "text/measure.h"

#include <lumina/preferences.h>
#include <lumina/window.h>

static size_t within(const char *text, size_t offset)
{
    offset = strnlen(text, offset);
    while (offset && lum_utf8_continues(text[offset]))
        offset--;
    return offset;
}

void lum_text_field_attach(const lum_text_field *field)
{
    lum_gui_editor *editor = &field->gui->editor;
    if (editor->field != field->node->id)
        *editor = (lum_gui_editor){ field->node->id, field->capacity, field->capacity,
                                    .edited = field->gui->render->frame_time };
    editor->caret = within(field->text, editor->caret);
    editor->anchor = within(field->text, editor->anchor);
}

static size_t selection_start(const lum_gui_editor *editor)
{
    return LUM_MIN(editor->caret, editor->anchor);
}

static size_t selection_end(const lum_gui_editor *editor)
{
    return LUM_MAX(editor->caret, editor->anchor);
}

static bool is_line_break(uint32_t code)
{
    return code == '\n' || code == '\t' || code == 0x2028 || code == 0x2029;
}

/* Copies whole characters while they fit, and returns how many bytes. A line break within the text becomes a space;
 * other control characters and invalid bytes are left out. With `to` NULL it only counts. */
static size_t copy_as_line(char *to, size_t room, const char *from)
{
    size_t used = 0, left = strlen(from);
    while (left && strchr("\r\n", from[left - 1]))
        left--;
    while (left) {
        uint32_t code = 0;
        const size_t length = lum_utf8_decode(from, left, &code);
        const bool is_control = !length || code < 0x20 || (code >= 0x7f && code < 0xa0);
        const size_t kept = length && is_line_break(code) ? 1 : is_control ? 0 : length;
        if (kept > room - used)
            break;
        if (to)
            memcpy(to + used, is_line_break(code) ? " " : from, kept);
        used += kept;
        from += LUM_MAX(length, 1);
        left -= LUM_MAX(length, 1);
    }
    return used;
}

static void replace_selection(const lum_text_field *field, const char *typed)
{
    lum_gui_editor *editor = &field->gui->editor;
    const size_t start = selection_start(editor), end = selection_end(editor), tail = strlen(field->text + end) + 1;
    const size_t length = copy_as_line(NULL, field->capacity - start - tail, typed);
    memmove(field->text + start + length, field->text + end, tail);
    copy_as_line(field->text + start, length, typed);
    editor->caret = editor->anchor = start + length;
}

static lum_status move_caret(const lum_text_field *field, lum_caret_move move)
{
    const lum_text_desc desc = lum_gui_text_desc(field->node);
    size_t caret = field->gui->editor.caret;
    const lum_status status = lum_text_move_caret(field->gui->engine, &desc, field->text, move, &caret);
    if (status == LUM_OK)
        field->gui->editor.caret = caret;
    return status;
}

static lum_status copy_selection(const lum_text_field *field)
{
    const lum_gui_editor *editor = &field->gui->editor;
    const size_t start = selection_start(editor), length = selection_end(editor) - start;
    if (!length)
        return LUM_OK;
    char *copy = lum_gui_tree_copy(field->gui->building, field->text + start, length + 1);
    if (!copy)
        return lum_error_status();
    copy[length] = '\0';
    return lum_window_set_clipboard(field->gui->engine, copy);
}

static lum_status paste(const lum_text_field *field)
{
    const char *text = lum_window_get_clipboard(field->gui->engine);
    if (text && *text)
        replace_selection(field, text);
    return text ? LUM_OK : lum_error_status();
}

/* A shortcut goes by the letter on the key, and by the key's place in a layout that has no Latin letters. */
static lum_control shortcut_of(lum_engine *engine, lum_control key)
{
    const char *name = lum_control_name(engine, key);
    if (!name[0] || name[1])
        return key;
    return (lum_control)(name[0] >= 'a' && name[0] <= 'z' ? name[0] - 'a' + 'A' : name[0]);
}

static lum_status use_shortcut(const lum_text_field *field, lum_control key)
{
    lum_gui_editor *editor = &field->gui->editor;
    if (key == LUM_KEY_A) {
        editor->anchor = 0;
        editor->caret = strlen(field->text);
    }
    if ((key == LUM_KEY_C || key == LUM_KEY_X) && copy_selection(field) != LUM_OK)
        return lum_error_status();
    if (key == LUM_KEY_X)
        replace_selection(field, "");
    return key == LUM_KEY_V ? paste(field) : LUM_OK;
}

static lum_status erase(const lum_text_field *field, bool is_backward, bool by_word)
{
    const lum_caret_move move = is_backward ? (by_word ? LUM_CARET_WORD_BACKWARD : LUM_CARET_BACKWARD)
                                            : (by_word ? LUM_CARET_WORD_FORWARD : LUM_CARET_FORWARD);
    if (field->gui->editor.caret == field->gui->editor.anchor && move_caret(field, move) != LUM_OK)
        return lum_error_status();
    replace_selection(field, "");
    return LUM_OK;
}

/* Without Shift, an arrow goes to that end of a selection. */
static lum_status use_arrow(const lum_text_field *field, const lum_gui_command *command)
{
    lum_gui_editor *editor = &field->gui->editor;
    const bool is_left = command->control == LUM_KEY_LEFT;
    if (command->with_control)
        return move_caret(field, is_left ? LUM_CARET_WORD_LEFT : LUM_CARET_WORD_RIGHT);
    if (command->with_shift || editor->caret == editor->anchor)
        return move_caret(field, is_left ? LUM_CARET_LEFT : LUM_CARET_RIGHT);
    const lum_text_desc desc = lum_gui_text_desc(field->node);
    lum_box caret, anchor;
    if (lum_text_get_caret(field->gui->engine, &desc, field->text, editor->caret, &caret) != LUM_OK ||
        lum_text_get_caret(field->gui->engine, &desc, field->text, editor->anchor, &anchor) != LUM_OK)
        return lum_error_status();
    editor->caret = (anchor.min.x < caret.min.x) == is_left ? editor->anchor : editor->caret;
    return LUM_OK;
}

static lum_status use_key(const lum_text_field *field, const lum_gui_command *command)
{
    lum_gui_editor *editor = &field->gui->editor;
    lum_status status = LUM_OK;
    switch (command->control) {
    case LUM_KEY_BACKSPACE:
    case LUM_KEY_DELETE:
        return erase(field, command->control == LUM_KEY_BACKSPACE, command->with_control);
    case LUM_KEY_INSERT:
        return command->with_shift ? paste(field) : command->with_control ? copy_selection(field) : LUM_OK;
    case LUM_KEY_LEFT:
    case LUM_KEY_RIGHT:
        status = use_arrow(field, command);
        break;
    case LUM_KEY_HOME:
    case LUM_KEY_END:
        editor->caret = command->control == LUM_KEY_END ? strlen(field->text) : 0;
        break;
    default:
        return command->with_control ? use_shortcut(field, shortcut_of(field->gui->engine, command->control)) : LUM_OK;
    }
    editor->anchor = command->with_shift ? editor->anchor : editor->caret;
    return status;
}

static lum_status point(const lum_text_field *field, const lum_gui_command *command)
{
    lum_gui_editor *editor = &field->gui->editor;
    const lum_text_desc desc = lum_gui_text_desc(field->node);
    if (lum_text_get_offset(field->gui->engine, &desc, field->text, (lum_vec2){ command->amount + editor->scroll, 0 },
                            &editor->caret) != LUM_OK)
        return lum_error_status();
    editor->anchor = command->with_shift ? editor->anchor : editor->caret;
    if (command->kind != LUM_GUI_SELECT)
        return LUM_OK;
    move_caret(field, LUM_CARET_FORWARD);
    move_caret(field, LUM_CARET_WORD_BACKWARD);
    editor->anchor = editor->caret;
    return move_caret(field, LUM_CARET_WORD_FORWARD);
}

lum_status lum_text_field_edit(const lum_text_field *field, const lum_gui_command *command)
{
    lum_text_field_attach(field);
    field->gui->editor.edited = field->gui->render->frame_time;
    if (command->kind == LUM_GUI_TYPE)
        replace_selection(field, command->text);
    if (command->kind == LUM_GUI_POINT || command->kind == LUM_GUI_SELECT)
        return point(field, command);
    return command->kind == LUM_GUI_KEY ? use_key(field, command) : LUM_OK;
}
