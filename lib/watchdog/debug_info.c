/* Looks up source lines in DWARF debug information, with libdw. Its front end libdwfl is no use here: it misses clang's
 * units, which have no .debug_aranges, and it would load a library to ask a debuginfod server. */
#include "watchdog/debug_info.h"

#include "base/memory.h"
#include "base/paths.h"
#include "base/text.h"
#include "watchdog/helper_thread.h"
#include "watchdog/loaded_objects.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_PLACES = 16384,
    MAX_NAME = 512,
    MAX_SCOPE_DEPTH = 64,
};

typedef struct question {
    uintptr_t address; /* in the file */
    struct question *next;
    _Atomic(const lum_source_line *) answer;
} question;

typedef struct file {
    char path[PATH_MAX], source[PATH_MAX];
    uint8_t build_id[LUM_MAX_BUILD_ID];
    size_t build_id_size;
    bool replaced;
    question *questions;
} file;

typedef struct inquiry {
    atomic_bool begun, abandoned;
    size_t file_count, source_count;
    question questions[MAX_PLACES]; /* by the place's number */
    file files[128];
    lum_source_line sources[4 * MAX_PLACES];
    size_t names_used;
    char names[4 << 20];
} inquiry;

static lum_helper_thread helper;
static inquiry *current; /* an abandoned one stays until its helper thread has ended */

static const char *keep_name(inquiry *work, const char *name)
{
    if (!name || work->names_used + MAX_NAME > sizeof work->names)
        return NULL;
    lum_text text = lum_text_in(work->names + work->names_used, MAX_NAME);
    lum_text_add_terminal(&text, name, strlen(name));
    work->names_used += text.length + 1;
    return lum_text_string(&text);
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

/* gcc splits functions, and describes the second part as a call from the function's own first line. */
static bool is_part_of(Dwarf_Die *function, const lum_source_line *caller)
{
    const char *name = dwarf_diename(function);
    int line;
    return name && caller->function && strcmp(name, caller->function) == 0 && dwarf_decl_line(function, &line) == 0 &&
           (Dwarf_Word)line == number_of(function, DW_AT_call_line);
}

/* Returns the source for `function`. `caller`'s line is where it was inlined. */
static lum_source_line *enter_function(inquiry *work, Dwarf_Die *unit, Dwarf_Die *function, lum_source_line *caller)
{
    if (work->source_count == LUM_COUNT_OF(work->sources) || (caller && is_part_of(function, caller)))
        return caller;
    Dwarf_Files *files;
    if (caller && dwarf_getsrcfiles(unit, &files, NULL) == 0) {
        caller->file = keep_name(work, dwarf_filesrc(files, number_of(function, DW_AT_call_file), NULL, NULL));
        caller->line = (int)number_of(function, DW_AT_call_line);
    }
    lum_source_line *source = &work->sources[work->source_count++];
    *source =
        (lum_source_line){ .function = keep_name(work, function ? dwarf_diename(function) : NULL), .caller = caller };
    return source;
}

/* Returns the innermost function around `address` within `scope`, or else `outer`. */
static lum_source_line *descend(inquiry *work, Dwarf_Die *unit, Dwarf_Die *scope, uintptr_t address,
                                lum_source_line *outer, int depth)
{
    Dwarf_Die child;
    if (depth == MAX_SCOPE_DEPTH || dwarf_child(scope, &child) != 0)
        return outer;
    do {
        const int tag = dwarf_tag(&child);
        lum_source_line *inner = outer;
        if (tag == DW_TAG_namespace) {
            inner = descend(work, unit, &child, address, outer, depth + 1);
            if (inner != outer)
                return inner;
        } else if (dwarf_haspc(&child, address) > 0) {
            if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
                inner = enter_function(work, unit, &child, outer);
            return descend(work, unit, &child, address, inner, depth + 1);
        }
    } while (dwarf_siblingof(&child, &child) == 0);
    return outer;
}

static void answer(inquiry *work, Dwarf_Die *unit, question *asked)
{
    lum_source_line *source = descend(work, unit, unit, asked->address, NULL, 0);
    if (!source && !(source = enter_function(work, unit, NULL, NULL)))
        return;
    Dwarf_Line *line = dwarf_getsrc_die(unit, asked->address);
    if (line && dwarf_lineno(line, &source->line) == 0)
        source->file = keep_name(work, dwarf_linesrc(line, NULL, NULL));
    asked->answer = source;
}

static void search_units(inquiry *work, const file *object, Dwarf *dwarf)
{
    Dwarf_Die unit;
    for (Dwarf_CU *position = NULL;
         !work->abandoned && dwarf_get_units(dwarf, position, &position, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t range = 0; (range = dwarf_ranges(&unit, range, &base, &start, &end)) > 0;)
            for (question *asked = object->questions; asked; asked = asked->next)
                if (start && asked->address >= start && asked->address < end && !asked->answer)
                    answer(work, &unit, asked);
    }
}

static bool is_same_build(const file *object, Elf *elf)
{
    const void *id;
    return object->build_id_size == 0 || (dwelf_elf_gnu_build_id(elf, &id) >= (ssize_t)object->build_id_size &&
                                          memcmp(id, object->build_id, object->build_id_size) == 0);
}

/* Returns false if `path` has no debug information for the object. `link` gets the name of the file that has. */
static bool search_file(inquiry *work, const file *object, const char *path, lum_text *link)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    Dwarf *dwarf = elf && is_same_build(object, elf) ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    const char *link_name = elf && link ? dwelf_elf_gnu_debuglink(elf, &(GElf_Word){ 0 }) : NULL;
    if (link_name)
        lum_text_add_string(link, link_name);
    if (dwarf)
        search_units(work, object, dwarf);
    dwarf_end(dwarf);
    elf_end(elf);
    close(descriptor);
    return dwarf != NULL;
}

/* In the object itself, in the file beside it that it names, and where distributions install such files. */
static void search_object(inquiry *work, const file *object)
{
    char path[2 * PATH_MAX];
    lum_text beside = LUM_TEXT_IN(path);
    lum_text_add(&beside, object->path, (size_t)(lum_base_name(object->path) - object->path));
    if (!object->replaced && (search_file(work, object, object->source, &beside) ||
                              search_file(work, object, lum_text_string(&beside), NULL)))
        return;
    int length = sprintf(path, "/usr/lib/debug/.build-id/");
    for (size_t i = 0; i < object->build_id_size; i++)
        length += sprintf(path + length, "%02x%s", object->build_id[i], i == 0 ? "/" : "");
    sprintf(path + length, ".debug");
    search_file(work, object, path, NULL);
}

static void look_up(void *data)
{
    inquiry *work = data;
    work->begun = true;
    elf_version(EV_CURRENT);
    for (size_t i = 0; i < work->file_count && !work->abandoned; i++)
        search_object(work, &work->files[i]);
}

static void add_file(inquiry *work, const lum_object *object)
{
    if (!object->places || object->source[0] != '/' || work->file_count == LUM_COUNT_OF(work->files))
        return;
    file *copy = &work->files[work->file_count++];
    snprintf(copy->path, sizeof copy->path, "%s", object->path);
    snprintf(copy->source, sizeof copy->source, "%s", object->source);
    memcpy(copy->build_id, object->build_id, sizeof copy->build_id);
    copy->build_id_size = object->build_id_size;
    copy->replaced = object->replaced;
    for (const lum_place *place = object->places; place; place = place->next) {
        if (place->number >= MAX_PLACES)
            continue;
        question *asked = &work->questions[place->number];
        asked->address = place->address - object->bias;
        asked->next = copy->questions;
        copy->questions = asked;
    }
}

/* The program's own objects come first, in case time runs out. */
void lum_lines_begin(const lum_dump *dump)
{
    lum_lines_end();
    if (current || !(current = lum_map_pages(sizeof *current, "a report's files and lines")))
        return;
    for (int runtime = 0; runtime <= 1; runtime++)
        for (size_t i = 0; i < dump->object_count; i++)
            if (dump->objects[i].runtime == runtime)
                add_file(current, &dump->objects[i]);
    lum_helper_thread_start(&helper, look_up, current);
}

bool lum_lines_await(lum_time start_deadline, lum_time deadline)
{
    if (!current || current->abandoned)
        return false;
    lum_helper_thread_await(&helper, start_deadline);
    return current->begun && lum_helper_thread_await(&helper, deadline) == LUM_HELPER_IDLE;
}

const lum_source_line *lum_lines_find(const lum_place *place)
{
    if (!current || current->abandoned || !place->object || place->number >= MAX_PLACES)
        return NULL;
    return current->questions[place->number].answer;
}

void lum_lines_end(void)
{
    if (!current)
        return;
    current->abandoned = true;
    if (!lum_helper_thread_is_busy(&helper)) {
        munmap(current, sizeof *current);
        current = NULL;
    }
}
