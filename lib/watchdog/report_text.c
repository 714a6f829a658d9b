/* Prints code locations and stacks, with whatever names are known so far. */
#include "watchdog/report_text.h"

#include "base/paths.h"
#include "watchdog/debug_info.h"
#include "watchdog/loaded_objects.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    TRAIL_LENGTH = 2
};

void lum_print(lum_text *text, const char *format, ...)
{
    char piece[4096] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    lum_text_add_string(text, piece);
}

void lum_print_escaped(lum_text *text, const char *string)
{
    lum_text_add_terminal(text, string, strlen(string));
}

void lum_print_heading(lum_text *text, const char *title)
{
    lum_print(text, "\n-- ");
    lum_print_escaped(text, title);
    lum_print(text, " --\n");
}

void lum_print_span(lum_text *text, lum_time span)
{
    const lum_time tenths = span / LUM_MILLISECONDS(100);
    if (span < LUM_SECONDS(1))
        lum_print(text, "%" PRId64 " ms", span / LUM_MILLISECONDS(1));
    else
        lum_print(text, "%" PRId64 ".%" PRId64 " s", tenths / 10, tenths % 10);
}

void lum_print_build_id(lum_text *text, const lum_object *object)
{
    lum_print(text, object->build_id_size ? "build id " : "no build id");
    for (size_t i = 0; i < object->build_id_size; i++)
        lum_print(text, "%02x", object->build_id[i]);
}

static const lum_source_line *outermost(const lum_source_line *source)
{
    while (source && source->caller)
        source = source->caller;
    return source;
}

/* The C library calls its own functions by names with a prefix. */
static const char *function_at(const lum_place *place, const lum_source_line *source)
{
    const char *name = source && source->function ? source->function : place->symbol;
    return name && strncmp(name, "__GI_", strlen("__GI_")) == 0 ? name + strlen("__GI_") : name;
}

/* Whether the name begins with two underscores, or its C++ namespace does, as in _ZN6__tsan8SlotLockEv. */
static bool is_reserved(const char *symbol)
{
    if (strncmp(symbol, "_ZN", strlen("_ZN")) == 0)
        symbol += strspn(symbol + strlen("_ZN"), "K0123456789") + strlen("_ZN");
    return strncmp(symbol, "__", strlen("__")) == 0;
}

/* A sanitizer's runtime may be linked into the program, where only its reserved names give it away. */
static bool is_runtime(const lum_place *place)
{
    return !place->object || place->object->runtime || (place->symbol && is_reserved(place->symbol));
}

/* `source` is one of the place's functions, or NULL. `alone` says that no list of objects is at hand. */
static void print_place(lum_text *text, const lum_place *place, const lum_source_line *source, bool alone)
{
    const char *function = function_at(place, source);
    if (function)
        lum_print(text, "%s (", function);
    if (source && source->file && source->line) {
        lum_print(text, "%s:%d", alone ? lum_base_name(source->file) : source->file, source->line);
    } else if (place->object) {
        lum_print_escaped(text, lum_base_name(place->object->path));
        lum_print(text, "+0x%" PRIxPTR, place->address - place->object->bias);
        if (alone) {
            lum_print(text, ", ");
            lum_print_build_id(text, place->object);
        }
    } else {
        lum_print(text, "0x%" PRIxPTR ", which is in no loaded object", place->address);
    }
    if (function)
        lum_print(text, ")");
}

void lum_print_actor(lum_text *text, const lum_actor *actor)
{
    const lum_place *place = actor->function;
    const char *function = place && !is_runtime(place) ? function_at(place, outermost(lum_lines_find(place))) : NULL;
    lum_print(text, "%s", actor->label);
    if (function && !strchr(actor->label, '"'))
        lum_print(text, " (%s)", function);
}

/* The line that says where an actor is, so far. */
typedef struct trail {
    size_t count;
    const char *function; /* the last in it */
} trail;

/* A caller without a line is too long to be worth it, and recursion says nothing new. */
static void extend_trail(lum_text *text, trail *line, const lum_place *place)
{
    const lum_source_line *source = lum_lines_find(place);
    do {
        const char *function = function_at(place, source);
        if (line->count && !source) {
            line->count = TRAIL_LENGTH;
        } else if (!function || !line->function || strcmp(function, line->function) != 0) {
            lum_print(text, line->count++ ? ", from " : "    at ");
            print_place(text, place, source, true);
            line->function = function;
        }
    } while (line->count < TRAIL_LENGTH && source && (source = source->caller));
}

static size_t first_own_frame(const lum_actor *actor)
{
    size_t i = actor->first_frame;
    while (i < actor->end_frame && is_runtime(actor->stack->frames[i]))
        i++;
    return i;
}

const char *lum_runtime_call(const lum_actor *actor)
{
    const size_t own = first_own_frame(actor);
    const lum_place *place = own > actor->first_frame && own < actor->end_frame ? actor->stack->frames[own - 1] : NULL;
    return place ? function_at(place, outermost(lum_lines_find(place))) : NULL;
}

void lum_print_call_site(lum_text *text, const lum_actor *actor)
{
    trail line = { 0 };
    for (size_t i = first_own_frame(actor);
         i < actor->end_frame && line.count < TRAIL_LENGTH && !is_runtime(actor->stack->frames[i]); i++)
        extend_trail(text, &line, actor->stack->frames[i]);
    if (line.count == 0 && actor->function && !is_runtime(actor->function)) {
        /* A function that ends with a call leaves no frame of its own. */
        lum_print(text, "    at the last call of ");
        print_place(text, actor->function, outermost(lum_lines_find(actor->function)), true);
    } else if (line.count == 0 && actor->first_frame < actor->end_frame) {
        extend_trail(text, &line, actor->stack->frames[actor->first_frame]);
    } else if (line.count == 0) {
        return;
    }
    lum_print(text, "\n");
}

/* What was inlined into the runtime's own functions would only bury the program's. */
static void print_frame(lum_text *text, const lum_place *place)
{
    const lum_source_line *source = lum_lines_find(place);
    if (is_runtime(place))
        source = outermost(source);
    do {
        lum_print(text, "      ");
        print_place(text, place, source, false);
        lum_print(text, source && source->caller ? ", inlined into\n" : "\n");
    } while (source && (source = source->caller));
}

static void trim_runtime(const lum_stack *stack, size_t *first, size_t *end)
{
    size_t inner = 0, outer = stack->count;
    while (inner < outer && is_runtime(stack->frames[inner]))
        inner++;
    while (inner < outer && is_runtime(stack->frames[outer - 1]))
        outer--;
    if (inner < outer) {
        *first = inner ? inner - 1 : 0;
        *end = outer;
    }
}

void lum_print_stack(lum_text *text, const lum_stack *stack, bool brief)
{
    if (!stack)
        return;
    size_t first = 0, end = stack->count;
    if (brief)
        trim_runtime(stack, &first, &end);
    const size_t gap = stack->left_out ? stack->count - LUM_OUTER_FRAMES : SIZE_MAX;
    for (size_t i = first, run; i < end; i += run) {
        for (run = 1; i + run < end && i + run != gap && stack->frames[i + run] == stack->frames[i];)
            run++;
        if (i == gap)
            lum_print(text, "      ... %zu frames left out ...\n", stack->left_out);
        print_frame(text, stack->frames[i]);
        if (run > 1)
            lum_print(text, "      ... the same, %zu more ...\n", run - 1);
    }
}
