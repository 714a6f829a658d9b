/* Reads an OBJ's material files, and finds the material that a name means.
 *
 * A name that is not defined as it stands is looked for again without case, quotes or a comment. If that fails too
 * there is a warning, so a face never loses its material silently. */
#include "drivers/model/obj.h"

#include <string.h>

enum {
    MAX_LIBRARY_BYTES = 1 << 28,
    LOOSE_NAME_SIZE = 1024,
    MAPS = 3, /* that one material can have */
};

/* Names may have blanks in them, so one ends where ".mtl" does, and otherwise with the line. */
static lum_slice take_file_name(lum_slice *line)
{
    static const char ending[] = ".mtl";
    const size_t length = sizeof ending - 1;
    lum_slice name = lum_text_trim(*line);
    *line = (lum_slice){ "", 0 };
    if (name.size && *name.bytes == '#')
        return *line;
    for (size_t end = length; end <= name.size; end++) {
        const char next = end < name.size ? name.bytes[end] : ' ';
        if (lum_text_is_keyword((lum_slice){ name.bytes + end - length, length }, ending) &&
            (lum_text_is_blank(next) || next == '#' || next == '"')) {
            *line = lum_slice_from(name, end + (next == '"'));
            name.size -= line->size;
            break;
        }
    }
    return lum_text_as_name(name);
}

static bool add_library(lum_obj_materials *materials, lum_slice name)
{
    lum_model_decoder *decoder = materials->decoder;
    if (!lum_decoder_within(decoder, materials->library_count + 1, LUM_MAX_OBJ_LIBRARIES, "material files"))
        return false;
    lum_slice *text = &materials->libraries[materials->library_count++];
    char *reference = lum_decoder_scratch(decoder, name.size + 1, 1);
    if (!reference)
        return false;
    if (!lum_decoder_read_file(decoder, memcpy(reference, name.bytes, name.size), text)) {
        *text = (lum_slice){ "", 0 };
        materials->has_warned = true;
        return lum_decoder_succeeds(decoder, decoder->task->forgive(decoder->task));
    }
    uint64_t total = 0;
    for (uint32_t i = 0; i < materials->library_count; i++)
        total += materials->libraries[i].size;
    return lum_decoder_within(decoder, total, MAX_LIBRARY_BYTES, "bytes in its material files");
}

bool lum_obj_add_libraries(lum_obj_materials *materials, lum_slice line)
{
    for (lum_slice name; (name = take_file_name(&line)).size;)
        if (!add_library(materials, name))
            return false;
    return true;
}

/* Here a comment needs no blank before it. */
static lum_slice loosen(lum_slice line, char room[LOOSE_NAME_SIZE])
{
    const lum_slice name = lum_text_as_name(line);
    size_t size = 0;
    for (; size < LUM_MIN(name.size, LOOSE_NAME_SIZE); size++) {
        if (size && name.bytes[size] == '#' && !(size + 1 < name.size && lum_text_is_digit(name.bytes[size + 1])))
            break;
        room[size] = lum_text_is_blank(name.bytes[size]) ? ' ' : lum_text_lower(name.bytes[size]);
    }
    return (lum_slice){ room, size };
}

/* Under the whole of its line, and under the name in that. The first of several that have one name holds. */
static bool define(lum_obj_materials *materials, lum_slice line, lum_slice text)
{
    lum_model_decoder *decoder = materials->decoder;
    const uint32_t index = materials->definition_count++;
    char room[LOOSE_NAME_SIZE];
    materials->definitions[index] = (lum_obj_definition){ lum_text_as_name(line), text, LUM_NO_INDEX };
    return lum_name_table_add(decoder, &materials->by_name, lum_text_trim(line), index) &&
           lum_name_table_add(decoder, &materials->by_name, lum_text_as_name(line), index) &&
           lum_name_table_add(decoder, &materials->by_loose_name, loosen(line, room), index);
}

/* Counts them, and defines them if there is room by now. */
static bool find_definitions(lum_obj_materials *materials, uint64_t *count)
{
    size_t step = 0;
    for (uint32_t i = 0, line_number = 0; i < materials->library_count; i++) {
        for (lum_slice text = materials->libraries[i]; text.size;) {
            lum_slice line = lum_text_take_line(&text, &line_number);
            const bool begins = lum_text_is_keyword(lum_text_take_word(&line), "newmtl");
            *count += begins;
            if ((begins && materials->definitions && !define(materials, line, text)) ||
                !lum_decoder_proceeds_at(materials->decoder, step++))
                return false;
        }
    }
    return true;
}

bool lum_obj_index_materials(lum_obj_materials *materials, uint32_t use_count)
{
    lum_model_decoder *decoder = materials->decoder;
    lum_model_data *model = decoder->model;
    uint64_t count = 0;
    return find_definitions(materials, &count) &&
           lum_decoder_within(decoder, count, LUM_MAX_MODEL_PARTS, "materials") &&
           (model->materials = materials->model_materials =
                lum_decoder_keep(decoder, use_count, sizeof *model->materials)) &&
           (model->textures = materials->model_textures =
                lum_decoder_keep(decoder, (size_t)use_count * MAPS, sizeof *model->textures)) &&
           (materials->definitions = lum_decoder_scratch(decoder, count + use_count, sizeof *materials->definitions)) &&
           find_definitions(materials, &count);
}

static uint32_t find_definition(const lum_obj_materials *materials, lum_slice line)
{
    char room[LOOSE_NAME_SIZE];
    uint32_t index = lum_name_table_find(materials->by_name, lum_text_trim(line));
    if (index == LUM_NO_INDEX)
        index = lum_name_table_find(materials->by_name, lum_text_as_name(line));
    return index != LUM_NO_INDEX ? index : lum_name_table_find(materials->by_loose_name, loosen(line, room));
}

/* Once for a model. Blender writes "(null)" for faces that have no material. */
static bool warn_of_missing(lum_obj_materials *materials, lum_slice name)
{
    if (materials->has_warned || !name.size || lum_text_is(name, "(null)"))
        return true;
    materials->has_warned = true;
    return LUM_WARN(materials->decoder, "it uses the material \"%.*s\", %s", (int)LUM_MIN(name.size, 128), name.bytes,
                    materials->library_count ? "which no \"newmtl\" in its material files defines"
                                             : "but has no \"mtllib\" to name the file that defines it");
}

bool lum_obj_use_material(lum_obj_materials *materials, lum_slice line, uint32_t *index)
{
    const bool takes_last = !line.size && materials->definition_count;
    uint32_t found = takes_last ? materials->definition_count - 1 : find_definition(materials, line);
    if (found == LUM_NO_INDEX) {
        found = materials->definition_count;
        if (!warn_of_missing(materials, lum_text_as_name(line)) || !define(materials, line, (lum_slice){ "", 0 }))
            return false;
    }
    lum_obj_definition *definition = &materials->definitions[found];
    if (definition->material == LUM_NO_INDEX) {
        definition->material = materials->decoder->model->material_count++;
        lum_material_data *material = &materials->model_materials[definition->material];
        if (!lum_obj_parse_material(materials, definition->text, material) ||
            !(material->name = lum_decoder_keep_text(materials->decoder, definition->name)))
            return false;
    }
    *index = definition->material;
    return true;
}

void lum_obj_free_materials(lum_obj_materials *materials)
{
    json_decref(materials->by_name);
    json_decref(materials->by_loose_name);
    json_decref(materials->textures_by_path);
}
