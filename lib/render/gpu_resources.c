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
    PLACEHOLDER = 7, /* the id after the shapes', and before LUM_SOFT_DOT */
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
    lum_render_task_abandon(source->sky_map);
    for (size_t i = 0; source->textures && i < texture_count(source); i++) {
        for (lum_upload *upload; (upload = source->textures[i]); free(upload)) {
            source->textures[i] = upload->next;
            library->driver->destroy_image(library->gpu, upload->image);
        }
    }
    for (size_t i = 0; source->meshes && i < source->model->mesh_count; i++)
        library->driver->destroy_buffer(library->gpu, source->meshes[i].buffer);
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
    if (!(source->textures = lum_allocate(texture_count(source), sizeof(lum_upload *), "textures")) ||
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
    library->changes++;
    if (made.value)
        set_made(library, source, made.kind, made.value);
    else
        drop(library, source);
    return LUM_OK;
}

void lum_gpu_resources_begin_frame(lum_gpu_resources *library)
{
    library->awaited = 0;
    library->awaits_task = false;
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
    library->changes++;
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
    } else if (id == LUM_SOFT_DOT && !source->made) {
        set_made(library, source, LUM_MADE_TEXTURE, lum_soft_dot_build());
    } else if (id > LUM_SOFT_DOT && !lum_source_is_made(id)) {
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

static void refuse(const lum_source *source)
{
    LUM_LOG_WARNING("render", "cannot draw \"%s\": %s", name_of(source), lum_error_message());
}

static lum_gpu_image *upload(lum_gpu_resources *library, lum_source *source, uint32_t index,
                             const lum_image_data *image, lum_texture_use use)
{
    if (!image->pixels || image->format == LUM_PIXEL_RGBE8)
        use = (lum_texture_use){ .kind = LUM_USE_AS_COLOR };
    lum_upload *found = source->textures[index];
    while (found && (found->use.kind != use.kind || found->use.cutoff != use.cutoff))
        found = found->next;
    if (found || !(found = lum_allocate(1, sizeof *found, "a texture")))
        return found ? found->image : NULL;
    *found = (lum_upload){ use, lum_texture_upload(library->driver, library->gpu, library->jobs, image, use),
                           source->textures[index] };
    source->textures[index] = found;
    if (!found->image)
        refuse(source);
    return found->image;
}

lum_gpu_image *lum_gpu_resources_placeholder(lum_gpu_resources *library, lum_texture_use use)
{
    lum_source *source = lum_gpu_resources_find(library, PLACEHOLDER);
    return source->image ? upload(library, source, 0, source->image, use) : NULL;
}

lum_gpu_image *lum_gpu_resources_texture(lum_gpu_resources *library, uint64_t id, lum_texture_use use)
{
    lum_source *source = lum_gpu_resources_find(library, id);
    if (source->image || source->is_loading)
        return source->image ? upload(library, source, 0, source->image, use) : NULL;
    lum_source_complain(source, "an image");
    return use.kind == LUM_USE_AS_NUMBERS ? NULL : lum_gpu_resources_placeholder(library, use);
}

lum_gpu_image *lum_gpu_resources_render_texture(lum_gpu_resources *library, uint64_t id)
{
    lum_source *source = lum_gpu_resources_find(library, id);
    if (source->image && !source->image->pixels)
        return upload(library, source, 0, source->image, (lum_texture_use){ .kind = LUM_USE_AS_COLOR });
    if (!source->is_misused)
        LUM_LOG_WARNING("render",
                        "a camera is left out: the .target of its viewport is no texture that was made with a "
                        ".width and a .height");
    source->is_misused = true;
    return NULL;
}

lum_gpu_image *lum_gpu_resources_model_texture(lum_gpu_resources *library, lum_source *source, uint32_t index,
                                               lum_texture_use use)
{
    const lum_image_data *own = source->model->textures[index].image;
    return own ? upload(library, source, index, own, use)
               : lum_gpu_resources_texture(library, lum_version_dependency(source->version, index).id, use);
}

const lum_uploaded_mesh *lum_gpu_resources_mesh(lum_gpu_resources *library, lum_source *source, uint32_t index)
{
    const lum_mesh_data *mesh = &source->model->meshes[index];
    lum_uploaded_mesh *uploaded = &source->meshes[index];
    if (!uploaded->buffer && !source->has_refused_mesh && lum_index_count_of(mesh) &&
        (source->has_refused_mesh = lum_mesh_upload(library->driver, library->gpu, mesh, uploaded) != LUM_OK))
        refuse(source);
    return uploaded->buffer ? uploaded : NULL;
}
