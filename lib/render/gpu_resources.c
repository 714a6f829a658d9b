/* Uploads textures, meshes and materials, and frees those that are no longer used.
 *
 * An asset is looked up again in each frame that uses it, which is all that reloading needs. */
#include "render/gpu_resources.h"

#include "asset/decode.h"
#include "base/memory.h"
#include "render/mesh.h"
#include "scene/model_parts.h"
#include "scene/node_transforms.h"

#include <lumina/log.h>

#include <stdlib.h>

enum {
    FRAMES_TO_KEEP = 128,
    PLACEHOLDER = 7, /* the id after the shapes' */
};

static size_t texture_count(const lum_source *source)
{
    return source->model ? source->model->texture_count : source->image != NULL;
}

static void free_part(void *data)
{
    lum_source *part = data;
    free(part->nodes);
    free(part->skin_starts);
    free(part);
}

static void empty(const lum_gpu_resources *library, lum_source *source)
{
    lum_id_map_free(&source->parts, free_part);
    for (size_t i = 0; source->textures && i < texture_count(source); i++)
        for (int use = 0; use < LUM_TEXTURE_USES; use++)
            library->driver->destroy_texture(library->gpu, source->textures[i].by_use[use]);
    for (size_t i = 0; source->meshes && i < source->model->mesh_count; i++)
        library->driver->destroy_mesh(library->gpu, source->meshes[i]);
    if (source->version)
        lum_version_unpin(source->version);
    free(source->textures);
    free(source->meshes);
    free(source->nodes);
    free(source->skin_starts);
    free(source->made);
    *source = (lum_source){ .id = source->id, .link = source->link, .asked = source->asked };
}

static void drop(lum_gpu_resources *library, lum_source *source)
{
    empty(library, source);
    lum_id_map_remove(&library->index, source->id);
    lum_list_remove(&library->sources, &source->link);
    free(source);
}

/* Returns NULL after lum_fail. */
static lum_source *find_or_add(lum_gpu_resources *library, uint64_t id)
{
    lum_source *source = lum_id_map_find(&library->index, id);
    if (source)
        return source;
    if (!(source = lum_allocate(1, sizeof *source, "a resource")) ||
        !lum_id_map_add(&library->index, id, source, "a resource")) {
        free(source);
        return NULL;
    }
    source->id = id;
    lum_list_append(&library->sources, &source->link);
    return source;
}

/* Without the memory for this, it is drawn with no skinning or morphing. */
static void prepare_to_animate(lum_source *source)
{
    const lum_model_data *model = source->model;
    if (lum_model_measure_reach(model, &source->reach) != LUM_OK ||
        !(source->skin_starts = lum_allocate(model->skin_count + 1, sizeof *source->skin_starts, "a model")))
        return;
    source->skin_starts[0] = model->node_count;
    for (uint32_t i = 0; i < model->skin_count; i++)
        source->skin_starts[i + 1] = source->skin_starts[i] + model->skins[i].joint_count;
}

/* Makes room for what it will upload. If there is none it is left empty. */
static void prepare(const lum_gpu_resources *library, lum_source *source)
{
    const lum_model_data *model = source->model;
    if (!(source->textures = lum_allocate(texture_count(source), sizeof *source->textures, "textures")) ||
        (model && !((source->meshes = lum_allocate(model->mesh_count, sizeof *source->meshes, "a model")) &&
                    (source->nodes = lum_allocate(model->node_count, sizeof *source->nodes, "a model"))))) {
        empty(library, source);
        return;
    }
    if (model) {
        lum_nodes_place(model, NULL, source->nodes);
        prepare_to_animate(source);
    }
}

static void set_made(const lum_gpu_resources *library, lum_source *source, lum_made_kind kind, void *value)
{
    empty(library, source);
    source->made = value;
    source->image = kind == LUM_MADE_TEXTURE ? value : NULL;
    source->model = kind == LUM_MADE_MESH ? value : NULL;
    source->material = kind == LUM_MADE_MATERIAL ? value : NULL;
    prepare(library, source);
}

lum_status lum_gpu_resources_put(lum_gpu_resources *library, lum_made made)
{
    lum_source *source = find_or_add(library, made.id);
    if (!source) {
        free(made.value);
        return lum_error_status();
    }
    if (made.value)
        set_made(library, source, made.kind, made.value);
    else
        drop(library, source);
    return LUM_OK;
}

void lum_gpu_resources_begin_frame(lum_gpu_resources *library)
{
    library->awaited = 0;
    if (++library->frame % FRAMES_TO_KEEP)
        return;
    LUM_LIST_FOR_EACH(link, &library->sources) {
        lum_source *source = LUM_CONTAINER_OF(link, lum_source, link);
        if (!source->made && source->asked + FRAMES_TO_KEEP < library->frame)
            drop(library, source);
    }
}

void lum_gpu_resources_free(lum_gpu_resources *library)
{
    LUM_LIST_FOR_EACH(link, &library->sources)
        drop(library, LUM_CONTAINER_OF(link, lum_source, link));
    lum_id_map_free(&library->index, NULL);
}

/* What it has is kept while a collected asset loads again. A node that a new export lacks gets no warning, since this
 * sees the export before the tick that removes the node's entity. */
static void follow_asset(lum_gpu_resources *library, lum_source *source)
{
    lum_asset_version *version = lum_assets_pin(library->assets, (lum_asset){ source->id });
    source->is_loading = !version && !source->version;
    if (source->is_loading)
        library->awaited = source->id;
    if (version && version == source->version)
        lum_version_unpin(version);
    if (!version || version == source->version)
        return;
    const bool is_reload = source->version;
    empty(library, source);
    source->lacks_node = is_reload;
    source->version = version;
    source->image = version->kind == LUM_ASSET_KIND_IMAGE ? version->image : NULL;
    source->model = version->kind == LUM_ASSET_KIND_MODEL ? version->model : NULL;
    source->bytes = version->kind == LUM_ASSET_KIND_BYTES ? version->value : NULL;
    prepare(library, source);
}

lum_source *lum_gpu_resources_find(lum_gpu_resources *library, uint64_t id)
{
    lum_source *source = id ? find_or_add(library, id) : NULL;
    if (!source || source->asked == library->frame)
        return source ? source : &library->nothing;
    source->asked = library->frame;
    if (id == PLACEHOLDER && !source->image) {
        source->image = lum_image_placeholder();
        prepare(library, source);
    } else if (id < PLACEHOLDER && !source->made) {
        set_made(library, source, LUM_MADE_MESH, lum_shape_build((lum_mesh){ id }));
    } else if (id > PLACEHOLDER && !lum_source_is_made(id)) {
        follow_asset(library, source);
    }
    return source;
}

/* Returns NULL after lum_fail. */
static lum_source *add_part(lum_source *whole, lum_node node, const lum_model_data *model)
{
    lum_source *part = lum_allocate(1, sizeof *part, "a model");
    if (!part)
        return NULL;
    *part = (lum_source){ whole->id, .model = model, .version = whole->version, .textures = whole->textures,
                          .meshes = whole->meshes };
    if (!(part->nodes = lum_allocate(model->node_count, sizeof *part->nodes, "a model")) ||
        !lum_id_map_add(&whole->parts, node.id, part, "a model")) {
        free_part(part);
        return NULL;
    }
    lum_nodes_place(model, NULL, part->nodes);
    prepare_to_animate(part);
    return part;
}

lum_source *lum_gpu_resources_find_part(lum_gpu_resources *library, uint64_t id, lum_node node)
{
    lum_source *whole = lum_gpu_resources_find(library, id);
    if (!node.id || !whole->model || !whole->version)
        return whole;
    lum_source *part = lum_id_map_find(&whole->parts, node.id);
    const lum_model_data *model = part ? part->model : lum_model_select(whole->version, node);
    if (!model)
        lum_source_miss_node(whole, "the .node of a LUM_MODEL");
    else if (!part)
        part = add_part(whole, node, model);
    return part ? part : &library->nothing;
}

static const char *name_of(const lum_source *source)
{
    return source->version && source->version->status == LUM_OK ? lum_version_name(source->version)
                                                                : "a resource of the game's";
}

/* The registry has logged an asset that has failed. */
void lum_source_complain(lum_source *source, const char *wanted)
{
    if (source->is_misused || !(source->made || (source->version && source->version->status == LUM_OK)))
        return;
    source->is_misused = true;
    LUM_LOG_WARNING("render", "cannot draw \"%s\": it is not %s", name_of(source), wanted);
}

void lum_source_miss_node(lum_source *source, const char *field)
{
    char buffer[256];
    lum_text names = LUM_TEXT_IN(buffer);
    for (uint32_t i = 0; !source->lacks_node && !names.cut && i < source->model->node_count; i++) {
        if (source->model->nodes[i].mesh_count) {
            lum_text_add_string(&names, names.length ? ", " : "");
            lum_text_add_string(&names, source->model->nodes[i].name);
        }
    }
    if (!source->lacks_node)
        LUM_LOG_WARNING("render", "%s matches nothing in \"%s\", whose nodes with meshes are %s%s", field,
                        name_of(source), lum_text_string(&names), names.cut ? "..." : "");
    source->lacks_node = true;
}

static void refuse(const lum_source *source, bool *is_refused)
{
    *is_refused = true;
    LUM_LOG_WARNING("render", "cannot draw \"%s\": %s", name_of(source), lum_error_message());
}

static uint8_t to_srgb(float linear)
{
    return (uint8_t)(255 * (linear > 0.0031308f ? 1.055f * powf(linear, 1 / 2.4f) - 0.055f : 12.92f * linear) + 0.5f);
}

/* It is light that alpha multiplies, and not the bytes. */
static void premultiply(lum_gpu_resources *library, uint8_t *to, const uint8_t *from, size_t count)
{
    for (const uint8_t *end = from + 4 * count; from < end; from += 4, to += 4) {
        const uint8_t alpha = from[3];
        uint8_t *scaled = library->premultiplied[alpha];
        for (int value = 0; alpha && !scaled[UINT8_MAX] && value <= UINT8_MAX; value++)
            scaled[value] = to_srgb(lum_linear_from((float)value / 255) * (float)alpha / 255);
        memcpy(to, (uint8_t[]){ scaled[from[0]], scaled[from[1]], scaled[from[2]], alpha }, 4);
    }
}

static const lum_gpu_texture *upload(lum_gpu_resources *library, lum_source *source, uint32_t index,
                                     const lum_image_data *image, lum_texture_use use)
{
    const lum_gpu_driver *driver = library->driver;
    lum_gpu_texture **texture = &source->textures[index].by_use[use];
    if (*texture || source->textures[index].is_refused)
        return *texture;
    const size_t count = (size_t)image->width * image->height;
    const lum_gpu_span texels = driver->reserve(library->gpu, 4 * count);
    const lum_texel_format format = use == LUM_USE_AS_NUMBERS ? LUM_TEXELS_LINEAR : LUM_TEXELS_SRGB;
    if (!texels.memory || !(*texture = driver->make_texture(library->gpu, image->width, image->height, format))) {
        refuse(source, &source->textures[index].is_refused);
        return NULL;
    }
    if (use == LUM_USE_AS_SPRITE)
        premultiply(library, texels.memory, image->pixels, count);
    else
        memcpy(texels.memory, image->pixels, 4 * count);
    driver->write_texture(library->gpu, *texture, texels, 0, image->height);
    return *texture;
}

const lum_gpu_texture *lum_gpu_resources_texture(lum_gpu_resources *library, lum_source *source, lum_texture_use use)
{
    if (!source->image && !source->is_loading) {
        lum_source_complain(source, "an image");
        source = use == LUM_USE_AS_NUMBERS ? source : lum_gpu_resources_find(library, PLACEHOLDER);
    }
    return source->image ? upload(library, source, 0, source->image, use) : NULL;
}

const lum_gpu_texture *lum_gpu_resources_model_texture(lum_gpu_resources *library, lum_source *source, uint32_t index,
                                                       lum_texture_use use)
{
    const lum_image_data *own = source->model->textures[index].image;
    if (own)
        return upload(library, source, index, own, use);
    return lum_gpu_resources_texture(
        library, lum_gpu_resources_find(library, lum_version_dependency(source->version, index).id), use);
}

const lum_gpu_mesh *lum_gpu_resources_mesh(lum_gpu_resources *library, lum_source *source, uint32_t index)
{
    const lum_mesh_data *mesh = &source->model->meshes[index];
    if (!source->meshes[index] && !source->has_refused_mesh && lum_index_count_of(mesh) &&
        !(source->meshes[index] = library->driver->make_mesh(library->gpu, mesh)))
        refuse(source, &source->has_refused_mesh);
    return source->meshes[index];
}

lum_gpu_span lum_gpu_resources_stream(const lum_gpu_resources *library, const lum_vector *bytes)
{
    const lum_gpu_span span = library->driver->reserve(library->gpu, bytes->length);
    if (span.memory && bytes->length)
        memcpy(span.memory, bytes->bytes, bytes->length);
    return span;
}
