/* Names places from the symbol tables of the files on disk. It reads them rather than map them, since a build may cut
 * one short at any moment. */
#include "base/text.h"
#include "watchdog/loaded_objects.h"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

typedef struct symbol_table {
    int file;
    ElfW(Shdr) symbols, names;
} symbol_table;

static bool read_at(int file, void *into, size_t size, uint64_t offset)
{
    return pread(file, into, size, (off_t)offset) == (ssize_t)size;
}

static bool is_same_build(const lum_object *object, int file)
{
    uint8_t id[LUM_MAX_BUILD_ID];
    if (object->build_id_size == 0)
        return !object->replaced;
    return read_at(file, id, object->build_id_size, (uint64_t)object->build_id_offset) &&
           memcmp(id, object->build_id, object->build_id_size) == 0;
}

/* The full table, or in a stripped file that of the exports. */
static bool find_table(symbol_table *table)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) section;
    if (!read_at(table->file, &header, sizeof header, 0))
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        if (!read_at(table->file, &section, sizeof section, header.e_shoff + i * sizeof section))
            return false;
        if (section.sh_type == SHT_SYMTAB || (section.sh_type == SHT_DYNSYM && !table->symbols.sh_size))
            table->symbols = section;
    }
    return read_at(table->file, &table->names, sizeof section,
                   header.e_shoff + table->symbols.sh_link * sizeof section);
}

/* Of several names for one function, a global one is the likeliest to be its own. */
static void offer(lum_dump *dump, const lum_object *object, const symbol_table *table, const ElfW(Sym) * symbol)
{
    const int rank = ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL ? 2 : 1;
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
        return;
    for (lum_place *place = object->places; place; place = place->next) {
        if (place->address - object->bias - symbol->st_value >= symbol->st_size || place->symbol_rank >= rank)
            continue;
        char name[256] = "";
        if (pread(table->file, name, sizeof name - 1, (off_t)(table->names.sh_offset + symbol->st_name)) > 0 &&
            lum_dump_has_room(dump)) {
            place->symbol = lum_dump_escaped(dump, name);
            place->symbol_rank = rank;
        }
    }
}

static void search_file(lum_dump *dump, const lum_object *object, int file, lum_time deadline)
{
    symbol_table table = { .file = file };
    if (!find_table(&table))
        return;
    ElfW(Sym) symbols[512];
    const size_t total = table.symbols.sh_size / sizeof *symbols;
    for (size_t done = 0, count; done < total && lum_clock_now() < deadline; done += count) {
        count = LUM_MIN(total - done, LUM_COUNT_OF(symbols));
        if (!read_at(file, symbols, count * sizeof *symbols, table.symbols.sh_offset + done * sizeof *symbols))
            return;
        for (size_t i = 0; i < count; i++)
            offer(dump, object, &table, &symbols[i]);
    }
}

void lum_objects_name_places(lum_dump *dump, lum_time deadline)
{
    for (size_t i = 0; i < dump->object_count; i++) {
        lum_object *object = &dump->objects[i];
        const int file =
            object->places && object->source[0] == '/' ? open(object->source, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
        if (file < 0)
            continue;
        object->replaced = !is_same_build(object, file);
        if (!object->replaced)
            search_file(dump, object, file, deadline);
        close(file);
    }
}
