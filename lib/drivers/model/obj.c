/* Parses the statements of an OBJ file, and makes a node of each of its objects and groups.
 *
 * Saves hold the indices of nodes, so the rules for those cannot change. Under a root with no name, an "o" makes a node
 * unless one has its first word as a name, and a "g" does whenever its text differs from the last one's. */
#include "drivers/model/obj.h"

#include <string.h>

typedef struct counts {
    uint64_t positions, normals, uvs, faces, corners, triangles, groups, uses;
    bool has_colors;
} counts;

typedef struct reading {
    lum_model_decoder *decoder;
    uint32_t line_number;
    bool has_misspelt_number;
    counts counts;
    lum_obj_geometry geometry;
    lum_obj_materials materials;

    lum_node_data *nodes;
    json_t *nodes_by_name;
    lum_obj_run *runs;
    uint32_t run_count;

    /* What the next face gets. The node is 0 until there is one. */
    uint32_t node, material;
    lum_slice group;
} reading;

typedef bool statement_visitor(reading *work, lum_slice keyword, lum_slice rest);

/* How much of a word a message shows. */
static int shown(lum_slice word)
{
    return (int)LUM_MIN(word.size, 32);
}

/* Free-form curves and surfaces are skipped. */
static bool visit_statements(reading *work, statement_visitor *visit)
{
    lum_slice text = { work->decoder->task->bytes, work->decoder->task->size };
    bool is_free_form = false;
    work->line_number = 0;
    for (size_t step = 0; text.size; step++) {
        lum_slice rest = lum_text_take_line(&text, &work->line_number);
        const lum_slice keyword = lum_text_take_word(&rest);
        is_free_form = is_free_form ? !lum_text_is(keyword, "end") : lum_text_is(keyword, "cstype");
        if ((!is_free_form && !visit(work, keyword, rest)) || !lum_decoder_proceeds_at(work->decoder, step))
            return false;
    }
    return true;
}

static uint64_t count_words(lum_slice line)
{
    uint64_t count = 0;
    for (line = lum_text_before_comment(line); lum_text_take_word(&line).size;)
        count++;
    return count;
}

static bool count_face(reading *work, uint64_t corners)
{
    if (corners < 3)
        return true;
    work->counts.faces++;
    work->counts.corners += corners;
    work->counts.triangles += corners - 2;
    return lum_decoder_within(work->decoder, corners, LUM_MAX_FACE_CORNERS, "corners in a face");
}

static bool count_statement(reading *work, lum_slice keyword, lum_slice rest)
{
    counts *all = &work->counts;
    if (lum_text_is(keyword, "f"))
        return count_face(work, count_words(rest));
    if (lum_text_is(keyword, "v")) {
        all->positions++;
        all->has_colors |= count_words(rest) >= 6;
        return true;
    }
    all->normals += lum_text_is(keyword, "vn");
    all->uvs += lum_text_is(keyword, "vt");
    all->groups += lum_text_is(keyword, "o") || lum_text_is(keyword, "g");
    all->uses += lum_text_is_keyword(keyword, "usemtl");
    return !lum_text_is_keyword(keyword, "mtllib") || lum_obj_add_libraries(&work->materials, rest);
}

static bool check_counts(const reading *work)
{
    lum_model_decoder *decoder = work->decoder;
    const counts *all = &work->counts;
    if (!all->triangles)
        return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the OBJ file has no faces; is it truncated?");
    return lum_decoder_within(decoder, all->positions, LUM_MAX_VERTICES, "vertices") &&
           lum_decoder_within(decoder, all->normals + all->uvs, 2 * (uint64_t)LUM_MAX_VERTICES,
                              "normals and texture coordinates") &&
           lum_decoder_within(decoder, all->triangles, LUM_MAX_TRIANGLES, "triangles") &&
           lum_decoder_within(decoder, all->groups + all->uses, LUM_MAX_MODEL_PARTS, "objects, groups and materials");
}

/* Besides the groups there are the root, and the node of faces that come before any group. */
static bool make_room(reading *work)
{
    lum_model_decoder *decoder = work->decoder;
    const counts *all = &work->counts;
    lum_obj_geometry *geometry = &work->geometry;
    return (geometry->positions = lum_decoder_scratch(decoder, all->positions, sizeof(lum_vec3))) &&
           (!all->has_colors || (geometry->colors = lum_decoder_scratch(decoder, all->positions, sizeof(lum_vec4)))) &&
           (geometry->normals = lum_decoder_scratch(decoder, all->normals, sizeof(lum_vec3))) &&
           (geometry->uvs = lum_decoder_scratch(decoder, all->uvs, sizeof(lum_vec2))) &&
           (geometry->corners = lum_decoder_scratch(decoder, all->corners, sizeof(lum_obj_corner))) &&
           (geometry->face_starts = lum_decoder_scratch(decoder, all->faces + 1, sizeof(uint32_t))) &&
           (work->runs = lum_decoder_scratch(decoder, all->groups + all->uses + 1, sizeof(lum_obj_run))) &&
           (decoder->model->nodes = work->nodes = lum_decoder_keep(decoder, all->groups + 2, sizeof(lum_node_data)));
}

static bool add_node(reading *work, lum_slice name)
{
    const uint32_t index = work->node = work->decoder->model->node_count++;
    work->nodes[index] = (lum_node_data){ .name = lum_decoder_keep_text(work->decoder, name),
                                          .transform = LUM_TRANSFORM_IDENTITY,
                                          .parent = index ? 0 : LUM_NO_INDEX,
                                          .skin = LUM_NO_INDEX };
    return work->nodes[index].name && lum_name_table_add(work->decoder, &work->nodes_by_name, name, index);
}

static bool begin_object(reading *work, lum_slice name)
{
    const uint32_t known = name.size ? lum_name_table_find(work->nodes_by_name, name) : work->node;
    work->node = known;
    return known != LUM_NO_INDEX || add_node(work, name);
}

static bool begin_group(reading *work, lum_slice name)
{
    if (name.size == work->group.size && memcmp(name.bytes, work->group.bytes, name.size) == 0)
        return true;
    work->group = name;
    return add_node(work, name);
}

static bool require_node(reading *work)
{
    static const char name[] = "defaultobject";
    return work->node || add_node(work, (lum_slice){ name, sizeof name - 1 });
}

/* Numbers that are missing stay as they are. The first of the file's coordinates that is misspelt gets a warning. */
static bool read_numbers(reading *work, lum_slice line, float *numbers, size_t most, size_t *count)
{
    lum_slice word;
    line = lum_text_before_comment(line);
    for (*count = 0; *count < 3 && (word = lum_text_take_word(&line)).size; ++*count) {
        if (lum_text_parse_number(word, &numbers[*count]) || work->has_misspelt_number)
            continue;
        work->has_misspelt_number = true;
        if (!LUM_WARN(work->decoder, "line %u: \"%.*s\" is no number", work->line_number, shown(word), word.bytes))
            return false;
    }
    *count += lum_text_take_numbers(&line, numbers + *count, most - *count);
    return true;
}

/* A fourth number divides the others, and three or four more are a colour. */
static bool read_position(reading *work, lum_slice line)
{
    lum_obj_geometry *geometry = &work->geometry;
    float v[7] = { [6] = 1 };
    size_t count;
    if (!read_numbers(work, line, v, LUM_COUNT_OF(v), &count))
        return false;
    for (int i = 0; count == 4 && i < 3; i++)
        v[i] = lum_finite(v[i] / v[3], v[i]);
    if (geometry->colors)
        geometry->colors[geometry->position_count] =
            count >= 6 ? (lum_vec4){ v[3], v[4], v[5], v[6] } : (lum_vec4){ 1, 1, 1, 1 };
    geometry->positions[geometry->position_count++] = (lum_vec3){ v[0], v[1], v[2] };
    return true;
}

/* An OBJ's v runs upward. */
static bool read_attribute(reading *work, lum_slice line, bool is_normal)
{
    lum_obj_geometry *geometry = &work->geometry;
    float v[3] = { 0, 0, 0 };
    size_t count;
    if (!read_numbers(work, line, v, LUM_COUNT_OF(v), &count))
        return false;
    if (is_normal)
        geometry->normals[geometry->normal_count++] = (lum_vec3){ v[0], v[1], v[2] };
    else
        geometry->uvs[geometry->uv_count++] = (lum_vec2){ v[0], 1 - v[1] };
    return true;
}

/* Takes an index and the slash after it. A negative one counts back from the `count` that have come so far. */
static uint32_t take_index(lum_slice *word, uint32_t count)
{
    const bool is_negative = word->size && *word->bytes == '-';
    uint64_t number = 0;
    *word = lum_slice_from(*word, is_negative || (word->size && *word->bytes == '+'));
    for (; word->size && lum_text_is_digit(*word->bytes); *word = lum_slice_from(*word, 1))
        number = LUM_MIN(10 * number + (uint64_t)(*word->bytes - '0'), LUM_NO_INDEX);
    *word = lum_slice_from(*word, word->size && *word->bytes == '/');
    if (!number || (is_negative && number > count))
        return LUM_NO_INDEX;
    return (uint32_t)(is_negative ? count - number : number - 1);
}

static bool read_corner(const reading *work, lum_slice word, lum_obj_corner *corner)
{
    const lum_obj_geometry *geometry = &work->geometry;
    lum_slice rest = word;
    corner->position = take_index(&rest, geometry->position_count);
    corner->uv = take_index(&rest, geometry->uv_count);
    corner->normal = take_index(&rest, geometry->normal_count);
    return (!rest.size && corner->position < work->counts.positions) ||
           LUM_REFUSE(work->decoder, LUM_ERROR_INVALID, "the OBJ file is damaged: line %u: \"%.*s\" names no vertex",
                      work->line_number, shown(word), word.bytes);
}

static bool add_to_run(reading *work)
{
    if (work->material == LUM_NO_INDEX &&
        !lum_obj_use_material(&work->materials, (lum_slice){ "", 0 }, &work->material))
        return false;
    const lum_obj_run last = work->runs[work->run_count - (work->run_count > 0)];
    if (!last.face_count || last.node != work->node || last.material != work->material) {
        work->runs[work->run_count++] = (lum_obj_run){ work->node, work->material, work->geometry.face_count, 0 };
        work->nodes[work->node].mesh_count++;
    }
    work->runs[work->run_count - 1].face_count++;
    return true;
}

/* One of fewer than three corners is left out. */
static bool read_face(reading *work, lum_slice line)
{
    lum_obj_geometry *geometry = &work->geometry;
    const uint32_t count = (uint32_t)count_words(line), first = geometry->face_starts[geometry->face_count];
    if (count < 3)
        return !count || require_node(work);
    line = lum_text_before_comment(line);
    for (uint32_t i = 0; i < count; i++)
        if (!read_corner(work, lum_text_take_word(&line), &geometry->corners[first + i]))
            return false;
    if (!require_node(work) || !add_to_run(work))
        return false;
    geometry->face_starts[++geometry->face_count] = first + count;
    return true;
}

/* Lines and points are left out: they are mostly an exporter's loose edges. */
static bool read_statement(reading *work, lum_slice keyword, lum_slice rest)
{
    if (lum_text_is(keyword, "f"))
        return read_face(work, rest);
    if (lum_text_is(keyword, "v"))
        return read_position(work, rest);
    if (lum_text_is(keyword, "vn") || lum_text_is(keyword, "vt"))
        return read_attribute(work, rest, keyword.bytes[1] == 'n');
    if (lum_text_is(keyword, "o"))
        return begin_object(work, lum_text_take_word(&rest));
    if (lum_text_is(keyword, "g"))
        return begin_group(work, lum_text_trim(rest));
    if (lum_text_is(keyword, "l") || lum_text_is(keyword, "p"))
        return !rest.size || require_node(work);
    return !lum_text_is_keyword(keyword, "usemtl") || !rest.size ||
           lum_obj_use_material(&work->materials, rest, &work->material);
}

/* An object may be taken up again, so the runs are sorted by node. */
static bool build_meshes(const reading *work)
{
    lum_model_data *model = work->decoder->model;
    lum_mesh_data *meshes = lum_decoder_keep(work->decoder, work->run_count, sizeof *meshes);
    model->meshes = meshes;
    for (lum_node_data *node = work->nodes; node < work->nodes + model->node_count; node++) {
        node->first_mesh = node->mesh_count ? model->mesh_count : 0;
        model->mesh_count += node->mesh_count;
        node->mesh_count = 0;
    }
    for (const lum_obj_run *run = work->runs; meshes && run < work->runs + work->run_count; run++) {
        lum_node_data *node = &work->nodes[run->node];
        lum_mesh_data *mesh = &meshes[node->first_mesh + node->mesh_count++];
        *mesh = (lum_mesh_data){ .name = node->name, .material = run->material };
        if (!lum_obj_build_mesh(work->decoder, &work->geometry, run, mesh))
            return false;
    }
    return meshes;
}

bool lum_obj_read(lum_model_decoder *decoder)
{
    reading work = { .decoder = decoder, .materials.decoder = decoder, .material = LUM_NO_INDEX, .group = { "", 0 } };
    const bool is_read = visit_statements(&work, count_statement) && check_counts(&work) &&
                         lum_obj_index_materials(&work.materials, (uint32_t)work.counts.uses + 1) && make_room(&work) &&
                         add_node(&work, (lum_slice){ "", 0 }) && visit_statements(&work, read_statement) &&
                         build_meshes(&work);
    lum_obj_free_materials(&work.materials);
    json_decref(work.nodes_by_name);
    return is_read;
}
