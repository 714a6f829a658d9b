/* Finds the loaded objects in the kernel's list of mappings, and reads their headers from memory. */
#include "watchdog/loaded_objects.h"

#include "base/directory_listing.h"
#include "base/paths.h"
#include "base/text.h"
#include "watchdog/safe_read.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct mapping {
    unsigned long start, end, offset, inode;
    char permissions[5];
    char *path;
} mapping;

/* The mappings of one file lie side by side, and the first holds its header. */
typedef struct scan {
    lum_dump *dump;
    uintptr_t header;
    unsigned long inode, offset; /* of the last mapping that had a name */
    lum_object *object;          /* that begins at `header`, once its code has been seen */
} scan;

static void read_build_id(lum_object *object, const ElfW(Phdr) * segment)
{
    const size_t alignment = segment->p_align == 8 ? 8 : 4;
    const uintptr_t notes = object->bias + segment->p_vaddr;
    ElfW(Nhdr) note;
    for (size_t offset = 0; offset < LUM_MIN(segment->p_filesz, 4096) && LUM_PEEK(&note, notes + offset);) {
        char owner[sizeof ELF_NOTE_GNU];
        LUM_PEEK(&owner, notes + offset + sizeof note);
        offset = lum_align_up(offset + sizeof note + note.n_namesz, alignment);
        if (note.n_type == NT_GNU_BUILD_ID && memcmp(owner, ELF_NOTE_GNU, sizeof owner) == 0) {
            object->build_id_size = LUM_MIN(note.n_descsz, sizeof object->build_id);
            object->build_id_offset = (off_t)(segment->p_offset + offset);
            lum_peek(object->build_id, notes + offset, object->build_id_size);
        }
        offset = lum_align_up(offset + note.n_descsz, alignment);
    }
}

static bool read_headers(lum_object *object, uintptr_t address)
{
    ElfW(Ehdr) header;
    if (!LUM_PEEK(&header, address) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    ElfW(Phdr) segment;
    for (size_t i = 0; i < header.e_phnum && LUM_PEEK(&segment, address + header.e_phoff + i * sizeof segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_offset == 0)
            object->bias = address - segment.p_vaddr;
        else if (segment.p_type == PT_GNU_EH_FRAME)
            object->frame_index = object->bias + segment.p_vaddr;
        else if (segment.p_type == PT_NOTE)
            read_build_id(object, &segment);
    }
    return true;
}

static bool holds(const lum_object *object, uintptr_t address)
{
    return address >= object->start && address < object->end;
}

static bool is_runtime(const lum_object *object)
{
    static const char *const prefixes[] = { "[vdso]",       "ld-linux",  "libc.so",     "libm.so",    "libpthread.so",
                                            "libstdc++.so", "libc++.so", "libgcc_s.so", "libasan.so", "libtsan.so" };
    for (size_t i = 0; i < LUM_COUNT_OF(prefixes); i++)
        if (strncmp(lum_base_name(object->path), prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return holds(object, (uintptr_t)lum_objects_list) && !holds(object, getauxval(AT_ENTRY));
}

static bool remove_suffix(char *text, const char *suffix)
{
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    if (length < suffix_length || strcmp(text + length - suffix_length, suffix) != 0)
        return false;
    text[length - suffix_length] = '\0';
    return true;
}

/* A module runs from a copy that has no name, or may have lost it, and which the engine keeps open. Returns NULL if no
 * descriptor leads to the mapping's file. */
static const char *find_open_file(lum_dump *dump, const mapping *code)
{
    lum_listing descriptors = lum_listing_start(open("/proc/thread-self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const char *found = NULL;
    if (descriptors.folder < 0)
        return NULL;
    for (const char *name; !found && (name = lum_listing_next(&descriptors));) {
        char path[PATH_MAX];
        struct stat file;
        const ssize_t length = readlinkat(descriptors.folder, name, path, sizeof path);
        if (length != (ssize_t)strlen(code->path) || memcmp(path, code->path, (size_t)length) != 0 ||
            fstatat(descriptors.folder, name, &file, 0) != 0 || file.st_ino != code->inode)
            continue;
        snprintf(path, sizeof path, "/proc/thread-self/fd/%s", name);
        found = lum_dump_string(dump, path);
    }
    close(descriptors.folder);
    return found;
}

static lum_object *add_object(const scan *state, const mapping *code)
{
    lum_dump *dump = state->dump;
    lum_object object = { .start = code->start, .end = code->end };
    if (dump->object_count == LUM_MAX_OBJECTS || !read_headers(&object, state->header))
        return NULL;
    const char *open_file = strstr(code->path, " (deleted)") ? find_open_file(dump, code) : NULL;
    object.replaced = remove_suffix(code->path, " (deleted)") && !open_file;
    object.path = lum_dump_string(dump, code->path + (strncmp(code->path, "/memfd:", 7) == 0 ? 7 : 0));
    object.source = open_file ? open_file : object.path;
    object.runtime = is_runtime(&object);
    dump->objects[dump->object_count] = object;
    return &dump->objects[dump->object_count++];
}

static void read_line(scan *state, char *line)
{
    mapping map;
    int path_offset = 0;
    if (!strpbrk(line, "/[") || sscanf(line, "%lx-%lx %4s %lx %*s %lu %n", &map.start, &map.end, map.permissions,
                                       &map.offset, &map.inode, &path_offset) != 5)
        return;
    map.path = line + path_offset;
    if (map.inode == 0 && strcmp(map.path, "[vdso]") != 0)
        return;
    if (map.inode == 0 || map.inode != state->inode || (map.offset == 0 && state->offset != 0)) {
        state->header = map.start;
        state->object = NULL;
    }
    state->inode = map.inode;
    state->offset = map.offset;
    if (map.permissions[2] != 'x')
        return;
    if (state->object)
        state->object->end = map.end;
    else
        state->object = add_object(state, &map);
}

void lum_objects_list(lum_dump *dump, lum_time deadline)
{
    const int file = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    scan state = { .dump = dump };
    char buffer[4 * PATH_MAX];
    size_t length = 0;
    for (ssize_t fresh;
         lum_dump_may_grow(dump, deadline) && (fresh = read(file, buffer + length, sizeof buffer - length)) > 0;) {
        char *line = buffer;
        length += (size_t)fresh;
        for (char *end; (end = memchr(line, '\n', length)); line = end + 1) {
            *end = '\0';
            length -= (size_t)(end + 1 - line);
            read_line(&state, line);
        }
        memmove(buffer, line, length);
    }
    close(file);
}
