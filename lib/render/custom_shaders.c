/* Compiles a game's shaders in tasks, or finds them in the disk cache, and keeps the last good version of each. */
#include "render/custom_shaders.h"

#include "base/hash.h"
#include "base/memory.h"
#include "render/disk_cache.h"
#include "render/shader_driver.h"

#include <lumina/log.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    CACHE_FILES = 4096, /* a shader's hash chooses one, so the cache never grows past them */
    FRAMES_TO_KEEP = 1 << 16,
    MOST_ERRORS = 8,
};

static const char what[] = "a shader";

static lum_driver glslang = LUM_DRIVER("glslang", lum_shader_driver, LUM_SHADER_DRIVER_VERSION);

typedef struct compilation {
    lum_render_task base;
    lum_scheduler *scheduler;
    lum_shader_kind kind;
    lum_vector declarations, text;
    lum_program *program;
    lum_shader_traits traits;
    char *errors;
} compilation;

static lum_status take_cached(const lum_bytes *cached, lum_spirv *code)
{
    void *words = lum_allocate(1, cached->size, what);
    if (words)
        *code = (lum_spirv){ memcpy(words, cached->data, cached->size), cached->size };
    return words ? LUM_OK : lum_error_status();
}

static lum_status compile_source(compilation *work, lum_shader_file file, const lum_vector *source)
{
    const uint64_t key = lum_hash_bytes(source->bytes, source->length);
    char name[32];
    lum_bytes cached;
    snprintf(name, sizeof name, "shaders/%03x", (unsigned)(key % CACHE_FILES));
    lum_disk_cache_read(work->scheduler, name, key, &cached);
    if (cached.size) {
        const lum_status status = take_cached(&cached, &work->program->code[file]);
        lum_bytes_free(&cached);
        return status;
    }

    const lum_shader_driver *driver = lum_driver_load(&glslang);
    lum_compiled_shader compiled = { 0 };
    const lum_status status =
        driver ? driver->compile(source->bytes, file != LUM_MESH_VERT, &compiled) : lum_error_status();
    work->errors = compiled.errors;
    work->program->code[file] = (lum_spirv){ compiled.words, compiled.size };
    if (status == LUM_OK)
        lum_disk_cache_write(work->scheduler, name, key, compiled.words, compiled.size);
    return status;
}

static lum_status check_entry_point(lum_shader_kind kind, const lum_shader_traits *traits)
{
    static const char *const signatures[] = {
        [LUM_SHADER_FOR_MESHES] =
            "a model needs \"void surface(inout lum_surface s)\" or \"void vertex(inout lum_vertex v)\"",
        [LUM_SHADER_FOR_SPRITES] = "a sprite or a particle needs \"void sprite(inout lum_sprite s)\"",
        [LUM_SHADER_FOR_EFFECTS] = "a post effect needs \"void effect(inout lum_pixel p)\"",
    };
    const bool has_it = kind == LUM_SHADER_FOR_MESHES    ? traits->has_surface || traits->has_vertex
                        : kind == LUM_SHADER_FOR_SPRITES ? traits->has_sprite
                                                         : traits->has_effect;
    return has_it ? LUM_OK : lum_fail(LUM_ERROR_INVALID, "%s", signatures[kind]);
}

/* A fragment shader goes first, since its errors are those of the text as it was written. */
static lum_status compile(lum_render_task *base)
{
    static const lum_shader_file files[][4] = {
        [LUM_SHADER_FOR_MESHES] = { LUM_MESH_FRAG, LUM_SHADOW_FRAG, LUM_MESH_VERT },
        [LUM_SHADER_FOR_SPRITES] = { LUM_SPRITE_FRAG },
        [LUM_SHADER_FOR_EFFECTS] = { LUM_EFFECT_FRAG },
    };
    compilation *work = LUM_CONTAINER_OF(base, compilation, base);
    lum_vector source = { 0 };
    lum_status status = lum_shader_examine(work->text.bytes, &work->traits);
    if (status == LUM_OK && !strstr(work->text.bytes, "\n#error"))
        status = check_entry_point(work->kind, &work->traits);
    for (const lum_shader_file *file = files[work->kind]; status == LUM_OK && *file; file++)
        if ((status = lum_shader_compose(*file, &work->traits, work->declarations.bytes, work->text.bytes, &source)) ==
            LUM_OK)
            status = compile_source(work, *file, &source);
    lum_vector_free(&source);
    return status;
}

static void destroy_compilation(lum_render_task *base)
{
    compilation *work = LUM_CONTAINER_OF(base, compilation, base);
    lum_vector_free(&work->declarations);
    lum_vector_free(&work->text);
    lum_program_destroy(work->program);
    free(work->errors);
    free(work);
}

/* Returns NULL after lum_fail. */
static compilation *start(lum_gpu_resources *library, lum_source *source, const lum_made_material *material,
                          lum_shader_kind kind)
{
    compilation *work = lum_allocate(1, sizeof *work, what);
    if (!work)
        return NULL;
    *work = (compilation){ { compile, .destroy = destroy_compilation }, library->jobs->scheduler, .kind = kind };
    lum_shader_gather(library, source, &work->text);
    if (!lum_glsl_print(&work->text, "\n") || !lum_glsl_print(&work->declarations, "%s", material->declarations) ||
        !(work->program = lum_program_create(lum_version_name(source->version)))) {
        destroy_compilation(&work->base);
        return NULL;
    }
    lum_render_task_start(library->jobs, &work->base, "compile shader", LUM_SHADER_STACK_SIZE);
    return work;
}

/* The compiler's lines are "ERROR: FILE:LINE: MESSAGE", and then some that only count those. */
static void log_errors(char *errors)
{
    char *rest = NULL;
    int count = 0;
    for (char *line = strtok_r(errors, "\n", &rest); line && count < MOST_ERRORS; line = strtok_r(NULL, "\n", &rest)) {
        if (strncmp(line, "ERROR: ", 7) != 0 || strstr(line, "compilation terminated") ||
            strstr(line, "No code generated"))
            continue;
        LUM_LOG_ERROR("shader", "%.400s", line + 7);
        count++;
    }
}

/* For the usual mistakes that the compiler does not explain. */
static const char *hint_for(const char *errors)
{
    static const char *const hints[][2] = {
        { "'parameters' : undeclared", "; its material has no .parameters with a number in them" },
        { "same parameter storage qualifiers", "; the function's parameter must be inout" },
    };
    for (size_t i = 0; errors && i < LUM_COUNT_OF(hints); i++)
        if (strstr(errors, hints[i][0]))
            return hints[i][1];
    return "";
}

/* The version before it goes on drawing until it has its pipelines. */
static void replace_program(lum_custom_shader *shader, lum_program *program)
{
    lum_program *before = shader->program;
    if (before) {
        lum_program *older = before->fallback, *kept = before->has_drawn || !older ? before : older;
        before->fallback = NULL;
        lum_program_destroy(kept == before ? older : before);
        program->fallback = kept;
    }
    shader->program = program;
}

static void take_result(lum_custom_shader *shader)
{
    compilation *work = shader->compilation;
    const char *name = work->program->name;
    if (work->base.outcome.status == LUM_OK) {
        if (shader->state != LUM_SHADER_PENDING)
            LUM_LOG_INFO("shader", "compiled \"%s\"", name);
        replace_program(shader, work->program);
        shader->traits = work->traits;
        work->program = NULL;
    } else {
        const char *hint = hint_for(work->errors);
        if (work->errors)
            log_errors(work->errors);
        LUM_LOG_ERROR("shader", "cannot use \"%s\": %s%s%s", name, work->base.outcome.message, hint,
                      shader->program ? "; its last good version stays" : "");
    }
    shader->state = shader->program ? LUM_SHADER_READY : LUM_SHADER_BROKEN;
    shader->compilation = NULL;
    destroy_compilation(&work->base);
}

/* One version is compiled at a time, so the latest is never overtaken. */
static void follow_files(lum_custom_shader *shader, lum_gpu_resources *library, const lum_made_material *material,
                         lum_shader_kind kind)
{
    if (shader->compilation && !shader->compilation->base.is_running)
        take_result(shader);
    lum_source *source = lum_gpu_resources_find(library, material->shader);
    const uint64_t revision = lum_shader_gather(library, source, NULL);
    if (revision && revision != shader->revision && !shader->compilation) {
        shader->revision = revision;
        if (!source->bytes)
            lum_source_complain(source, "a shader, whose name ends in .glsl");
        else if (!(shader->compilation = start(library, source, material, kind)))
            LUM_LOG_ERROR("shader", "%s", lum_error_message());
        if (!shader->compilation && !shader->program)
            shader->state = LUM_SHADER_BROKEN;
    }
    library->awaits_task |= shader->compilation != NULL;
}

const lum_custom_shader *lum_custom_shaders_find(lum_custom_shaders *shaders, lum_gpu_resources *library,
                                                 const lum_made_material *material, lum_shader_kind kind)
{
    static const lum_custom_shader pending = { .state = LUM_SHADER_PENDING };
    const uint64_t key = lum_hash_step(lum_hash_step(material->shader, material->declarations_hash), kind);
    lum_custom_shader *shader = lum_id_map_find(&shaders->index, key);
    if (!shader) {
        if (!(shader = lum_allocate(1, sizeof *shader, what)) || !lum_id_map_add(&shaders->index, key, shader, what)) {
            free(shader);
            return &pending;
        }
        *shader = (lum_custom_shader){ LUM_SHADER_PENDING, .key = key };
        lum_list_append(&shaders->all, &shader->link);
    }
    if (shader->asked != library->frame)
        follow_files(shader, library, material, kind);
    shader->asked = library->frame;
    return shader;
}

static void drop(lum_custom_shaders *shaders, lum_custom_shader *shader)
{
    lum_id_map_remove(&shaders->index, shader->key);
    lum_list_remove(&shaders->all, &shader->link);
    lum_render_task_abandon(shader->compilation ? &shader->compilation->base : NULL);
    lum_program_destroy(shader->program);
    free(shader);
}

bool lum_custom_shaders_any_broken(const lum_custom_shaders *shaders)
{
    LUM_LIST_FOR_EACH(link, &shaders->all)
        if (LUM_CONTAINER_OF(link, lum_custom_shader, link)->state == LUM_SHADER_BROKEN)
            return true;
    return false;
}

void lum_custom_shaders_trim(lum_custom_shaders *shaders, uint64_t frame)
{
    LUM_LIST_FOR_EACH(link, &shaders->all) {
        lum_custom_shader *shader = LUM_CONTAINER_OF(link, lum_custom_shader, link);
        if (shader->asked + FRAMES_TO_KEEP < frame)
            drop(shaders, shader);
    }
}

void lum_custom_shaders_free(lum_custom_shaders *shaders)
{
    LUM_LIST_FOR_EACH(link, &shaders->all)
        drop(shaders, LUM_CONTAINER_OF(link, lum_custom_shader, link));
    lum_id_map_free(&shaders->index, NULL);
}
