/* The driver for glTF, GLB and OBJ: its steps in order, and what they share. */
#include "drivers/assimp/work.h"

#include <inttypes.h>
#include <string.h>

static const lum_driver_host *host;

bool lum_work_succeeds(lum_model_work *work, lum_status status)
{
    work->status = status;
    return status == LUM_OK;
}

bool lum_work_proceeds(lum_model_work *work)
{
    return lum_work_succeeds(work, work->task->proceed(&work->next_turn));
}

bool lum_work_lacks_memory(lum_model_work *work)
{
    return LUM_REFUSE(work, LUM_ERROR_NO_MEMORY, "out of memory for a model");
}

bool lum_work_within(lum_model_work *work, uint64_t count, uint64_t limit, const char *what)
{
    return count <= limit ||
           LUM_REFUSE(work, LUM_ERROR_LIMIT, "it has %" PRIu64 " %s, past the limit of %" PRIu64, count, what, limit);
}

static void *checked(lum_model_work *work, void *memory)
{
    if (!memory)
        work->status = LUM_ERROR_NO_MEMORY;
    return memory;
}

void *lum_work_keep(lum_model_work *work, size_t count, size_t size)
{
    return checked(work, work->task->keep(work->task, count, size));
}

void *lum_work_allocate(lum_model_work *work, size_t count, size_t size)
{
    return checked(work, host->allocate(LUM_MAX(count, 1), size, "a model"));
}

const char *lum_work_keep_text(lum_model_work *work, const char *text)
{
    if (!text || !*text)
        return "";
    char *copy = lum_work_keep(work, strlen(text) + 1, 1);
    return copy ? memcpy(copy, text, strlen(text)) : NULL;
}

bool lum_work_reserve_files(lum_model_work *work, size_t count)
{
    work->files = lum_work_allocate(work, count, sizeof *work->files);
    work->owned = work->files ? lum_work_allocate(work, count, sizeof *work->owned) : NULL;
    work->file_count = work->owned ? count : 0;
    return work->owned;
}

char *lum_work_extend(lum_model_work *work, size_t file, size_t size)
{
    char *grown = checked(work, host->reallocate(work->owned[file], work->files[file].size + size, 1, "a model"));
    if (!grown)
        return NULL;
    work->files[file].bytes = work->owned[file] = grown;
    return grown + work->files[file].size;
}

static void release_files(lum_model_work *work)
{
    for (size_t i = 0; i < work->file_count; i++)
        host->release(work->owned[i]);
    host->release(work->owned);
    host->release(work->files);
}

static bool convert(lum_model_work *work, const lum_import *import)
{
    const char *cause;
    if (!import)
        return lum_work_lacks_memory(work);
    work->scene = lum_import_scene(import, &cause);
    if (!work->scene)
        return LUM_REFUSE(work, LUM_ERROR_INVALID, "the %s file is damaged: %s", work->gltf ? "glTF" : "OBJ", cause);
    if (!lum_convert_materials(work) || !lum_convert_meshes(work) || !lum_convert_nodes(work) ||
        !lum_convert_animations(work))
        return false;
    return work->model->triangle_count || work->model->animation_count ||
           LUM_REFUSE(work, LUM_ERROR_INVALID, "the model is empty: it has no triangles and no animations");
}

static lum_status decode(lum_model_task *task)
{
    lum_model_work work = { .host = host, .task = task, .model = task->model };
    const bool is_obj = task->format == LUM_FORMAT_OBJ;
    const bool prepared = (is_obj ? lum_obj_prepare : lum_gltf_prepare)(&work) && lum_work_proceeds(&work);
    lum_import *import = prepared ? lum_import_run(work.files, work.file_count, is_obj) : NULL;
    release_files(&work);
    if (prepared)
        convert(&work, import);
    lum_import_destroy(import);
    json_decref(work.gltf);
    json_decref(work.node_names);
    host->release(work.mesh_places);
    host->release(work.node_places);
    return work.status;
}

static lum_status start(const lum_driver_host *given)
{
    host = given;
    json_object_seed(0); /* or the first two decoders would race to */
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_model_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_model_driver, LUM_CODEC_VERSION, start),
    .decode = decode,
};
