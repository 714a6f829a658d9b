/* Describes each technique's pipeline, has tasks make them, and finds the best one that is ready. */
#include "render/pipelines.h"

#include "asset/decode.h"
#include "base/memory.h"

#include <lumina/log.h>

#include <stdlib.h>

static const char what[] = "a pipeline";

#define AT(stream, type, member, attribute_type)                 \
    {                                                            \
        LUM_GPU_##attribute_type, stream, offsetof(type, member) \
    }

static const lum_gpu_vertex_layout mesh_layout = {
    { { sizeof(lum_gpu_mesh_vertex), false }, { sizeof(lum_gpu_entry), true }, { sizeof(lum_gpu_influence), false } },
    { AT(0, lum_gpu_mesh_vertex, position, FLOAT3), AT(0, lum_gpu_mesh_vertex, normal, FLOAT3),
      AT(0, lum_gpu_mesh_vertex, uvs, FLOAT4), AT(0, lum_gpu_mesh_vertex, tangent, FLOAT4),
      AT(0, lum_gpu_mesh_vertex, color, USHORT4_NORMALIZED), AT(1, lum_gpu_entry, instance, UINT3),
      AT(2, lum_gpu_influence, joints, USHORT4), AT(2, lum_gpu_influence, weights, USHORT4_NORMALIZED) },
};
static const lum_gpu_vertex_layout sprite_layout = {
    { { sizeof(lum_gpu_sprite), true } },
    { AT(0, lum_gpu_sprite, position, FLOAT2), AT(0, lum_gpu_sprite, across, FLOAT4),
      AT(0, lum_gpu_sprite, size, FLOAT2), AT(0, lum_gpu_sprite, region, USHORT4), AT(0, lum_gpu_sprite, pivot, SHORT2),
      AT(0, lum_gpu_sprite, tint, UBYTE4_NORMALIZED) },
};
static const lum_gpu_vertex_layout particle_layout = {
    { { sizeof(lum_gpu_particle), true } },
    { AT(0, lum_gpu_particle, position, FLOAT3), AT(0, lum_gpu_particle, across, FLOAT2),
      AT(0, lum_gpu_particle, color, FLOAT4) },
};

/* A line's texture is one white texel, so any uv will do. */
static const lum_gpu_vertex_layout line_layout = {
    { { sizeof(lum_gpu_vertex), false } },
    { AT(0, lum_gpu_vertex, position, FLOAT3), AT(0, lum_gpu_vertex, color, UBYTE4_NORMALIZED),
      AT(0, lum_gpu_vertex, color, UBYTE4_NORMALIZED) },
};
static const lum_gpu_vertex_layout ui_layout = {
    { { sizeof(lum_gpu_ui_vertex), false } },
    { AT(0, lum_gpu_ui_vertex, position, FLOAT2), AT(0, lum_gpu_ui_vertex, uv, FLOAT2),
      AT(0, lum_gpu_ui_vertex, color, UBYTE4_NORMALIZED) },
};

typedef struct recipe {
    lum_shader_file vertex, fragment;
    lum_gpu_format color;
    bool has_depth; /* with a colour too, it is multisampled */
    bool is_variant;
    const lum_gpu_vertex_layout *layout;
    lum_topology topology;
    lum_gpu_blend blend;
    uint32_t features; /* that its shaders can have */
} recipe;

/* clang-format off */
static const recipe recipes[LUM_TECHNIQUES] = {
    [LUM_TECHNIQUE_MESH] = { LUM_MESH_VERT, LUM_MESH_FRAG, LUM_GPU_HDR, true, .layout = &mesh_layout,
                             .features = LUM_SCENE_FEATURES | LUM_HAS_MAPS | LUM_IS_UNLIT },
    [LUM_TECHNIQUE_SOLID_SHADOW] = { LUM_MESH_VERT, .has_depth = true, .is_variant = true, &mesh_layout },
    [LUM_TECHNIQUE_CUT_OUT_SHADOW] = { LUM_MESH_VERT, LUM_SHADOW_FRAG, .has_depth = true, .is_variant = true,
                                       &mesh_layout, .features = LUM_HAS_MAPS },
    [LUM_TECHNIQUE_SKY] = { LUM_FULLSCREEN_VERT, LUM_SKY_FRAG, LUM_GPU_HDR, true, .features = LUM_HAS_SKY_MAP },
    [LUM_TECHNIQUE_PARTICLES] = { LUM_PARTICLE_VERT, LUM_SPRITE_FRAG, LUM_GPU_HDR, true, .layout = &particle_layout,
                                  LUM_TOPOLOGY_TRIANGLE_STRIP, LUM_GPU_OVER_ERASING_ALPHA },
    [LUM_TECHNIQUE_DEPTH] = { LUM_FULLSCREEN_VERT, LUM_DEPTH_FRAG, .color = LUM_GPU_FLOAT },
    [LUM_TECHNIQUE_RESOLVE] = { LUM_FULLSCREEN_VERT, LUM_RESOLVE_FRAG, .color = LUM_GPU_HDR },
    [LUM_TECHNIQUE_RESOLVE_AND_TONE_MAP] = { LUM_FULLSCREEN_VERT, LUM_RESOLVE_FRAG, LUM_GPU_DISPLAY,
                                             .is_variant = true },
    [LUM_TECHNIQUE_BLOOM_THRESHOLD] = { LUM_FULLSCREEN_VERT, LUM_BLOOM_DOWN_FRAG, LUM_GPU_HDR, .is_variant = true },
    [LUM_TECHNIQUE_BLOOM_DOWN] = { LUM_FULLSCREEN_VERT, LUM_BLOOM_DOWN_FRAG, .color = LUM_GPU_HDR },
    [LUM_TECHNIQUE_BLOOM_UP] = { LUM_FULLSCREEN_VERT, LUM_BLOOM_UP_FRAG, LUM_GPU_HDR, .blend = LUM_GPU_OVER },
    [LUM_TECHNIQUE_TONE_MAP] = { LUM_FULLSCREEN_VERT, LUM_TONE_MAP_FRAG, .color = LUM_GPU_DISPLAY },
    [LUM_TECHNIQUE_SPRITES] = { LUM_SPRITE_VERT, LUM_SPRITE_FRAG, LUM_GPU_DISPLAY, .is_variant = true, &sprite_layout,
                                LUM_TOPOLOGY_TRIANGLE_STRIP, LUM_GPU_OVER, LUM_IS_ENCODED },
    [LUM_TECHNIQUE_LINES] = { LUM_LINES_AND_UI_VERT, LUM_SPRITE_FRAG, LUM_GPU_DISPLAY, .layout = &line_layout,
                              LUM_TOPOLOGY_LINES, LUM_GPU_OVER },
    [LUM_TECHNIQUE_UI] = { LUM_LINES_AND_UI_VERT, LUM_SPRITE_FRAG, LUM_GPU_DISPLAY, .layout = &ui_layout,
                           .blend = LUM_GPU_OVER },
    [LUM_TECHNIQUE_HDR_EFFECT] = { LUM_FULLSCREEN_VERT, LUM_EFFECT_FRAG, .color = LUM_GPU_HDR },
    [LUM_TECHNIQUE_DISPLAY_EFFECT] = { LUM_FULLSCREEN_VERT, LUM_EFFECT_FRAG, .color = LUM_GPU_DISPLAY },
};
/* clang-format on */

typedef struct pipeline_task {
    lum_render_task base;
    const lum_pass_list *device;
    lum_program *program; /* whose code it has a reference to */
    lum_gpu_pipeline_desc desc;
    lum_gpu_pipeline *pipeline;
    bool is_reported;
} pipeline_task;

static void release_code(lum_program *program)
{
    if (--program->references || !program->name)
        return;
    for (size_t i = 0; i < LUM_CUSTOM_SHADER_FILES; i++)
        free((void *)program->code[i].words);
    free(program);
}

static lum_status make_pipeline(lum_render_task *base)
{
    pipeline_task *task = LUM_CONTAINER_OF(base, pipeline_task, base);
    task->pipeline = task->device->driver->make_pipeline(task->device->gpu, &task->desc);
    return task->pipeline ? LUM_OK : lum_error_status();
}

static void destroy_pipeline(lum_render_task *base)
{
    pipeline_task *task = LUM_CONTAINER_OF(base, pipeline_task, base);
    task->device->driver->destroy_pipeline(task->device->gpu, task->pipeline);
    release_code(task->program);
    free(task);
}

static lum_spirv code_of(const lum_program *program, lum_shader_file file)
{
    return file < LUM_CUSTOM_SHADER_FILES && program->code[file].size ? program->code[file] : lum_built_in_spirv(file);
}

static lum_gpu_pipeline_desc describe(const lum_program *program, lum_pipeline_key key)
{
    const recipe *own = &recipes[key.technique];
    const bool is_mesh = key.technique == LUM_TECHNIQUE_MESH;
    const lum_gpu_blend over = key.features & LUM_IS_UNLIT ? LUM_GPU_OVER : LUM_GPU_OVER_ERASING_ALPHA;
    return (lum_gpu_pipeline_desc){ code_of(program, own->vertex),
                                    code_of(program, own->fragment),
                                    { key.features, key.alpha_mode, own->is_variant },
                                    own->layout,
                                    is_mesh ? key.topology : own->topology,
                                    is_mesh && key.alpha_mode == LUM_ALPHA_BLEND ? over : own->blend,
                                    key.features & LUM_IS_ENCODED ? LUM_GPU_ENCODED : own->color,
                                    own->has_depth,
                                    own->has_depth && own->color };
}

static uint64_t id_of(lum_pipeline_key key)
{
    return (uint64_t)key.technique << 24 | (uint64_t)key.topology << 16 | (uint64_t)key.alpha_mode << 8 | key.features;
}

/* Returns NULL after a failure, which the pass list then has. */
static pipeline_task *request(lum_pipelines *pipelines, lum_program *program, lum_pipeline_key key)
{
    pipeline_task *task = lum_id_map_find(&program->pipelines, id_of(key));
    if (task)
        return task;
    if (!(task = lum_allocate(1, sizeof *task, what)) || !lum_id_map_add(&program->pipelines, id_of(key), task, what)) {
        lum_pass_list_check(pipelines->passes, false);
        free(task);
        return NULL;
    }
    *task = (pipeline_task){ { make_pipeline, destroy_pipeline, .is_essential = !program->name },
                             pipelines->passes,
                             program,
                             .desc = describe(program, key) };
    program->references++;
    lum_render_task_start(pipelines->jobs, &task->base, "make pipeline", LUM_DECODE_STACK_SIZE);
    return task;
}

static const lum_gpu_pipeline *result_of(const pipeline_task *task)
{
    return task && !task->base.is_running ? task->pipeline : NULL;
}

static const lum_gpu_pipeline *find_nearest(const lum_program *program, lum_pipeline_key key)
{
    const lum_gpu_pipeline *found = result_of(lum_id_map_find(&program->pipelines, id_of(key)));
    for (uint32_t features = LUM_SCENE_FEATURES + 1; !found && features--;) {
        key.features = (key.features & ~(uint32_t)LUM_SCENE_FEATURES) | features;
        found = result_of(lum_id_map_find(&program->pipelines, id_of(key)));
    }
    return found;
}

static void report(lum_pipelines *pipelines, pipeline_task *task)
{
    if (!task->program->name)
        lum_pass_list_check(pipelines->passes, lum_error_raise(&task->base.outcome) == LUM_OK);
    else if (!task->is_reported)
        LUM_LOG_ERROR("shader", "the GPU refuses \"%s\": %s", task->program->name, task->base.outcome.message);
    task->is_reported = true;
}

static lum_pipeline_key simplified(const lum_pipelines *pipelines, lum_pipeline_key key)
{
    if (!pipelines->specializes)
        key.features |= LUM_SCENE_FEATURES | LUM_HAS_MAPS;
    key.features &= recipes[key.technique].features;
    if (key.features & LUM_IS_UNLIT)
        key.features &= ~(uint32_t)LUM_SCENE_FEATURES;
    return key;
}

const lum_gpu_pipeline *lum_pipelines_find(lum_pipelines *pipelines, lum_program *program, lum_pipeline_key key)
{
    program = program ? program : &pipelines->built_in;
    key = simplified(pipelines, key);
    pipeline_task *task = request(pipelines, program, key);
    const lum_gpu_pipeline *found = result_of(task);
    program->has_drawn |= found != NULL;
    if (found || !task)
        return found;
    if (!task->base.is_running)
        report(pipelines, task);
    if (!(found = find_nearest(program, key)) && program->fallback)
        found = find_nearest(program->fallback, key);
    pipelines->lacks_any |= task->base.is_running;
    pipelines->lacks_essential |= !found && !program->name;
    return found;
}

static void prepare(lum_pipelines *pipelines, lum_pipeline_key key)
{
    request(pipelines, &pipelines->built_in, simplified(pipelines, key));
}

void lum_pipelines_prepare(lum_pipelines *pipelines)
{
    for (lum_technique technique = 0; technique < LUM_TECHNIQUE_HDR_EFFECT; technique++)
        prepare(pipelines, (lum_pipeline_key){ technique, .alpha_mode = technique == LUM_TECHNIQUE_CUT_OUT_SHADOW
                                                                            ? LUM_ALPHA_MASK
                                                                            : LUM_ALPHA_OPAQUE });
    for (uint32_t features = 0; features <= LUM_IS_ENCODED; features += LUM_IS_ENCODED)
        for (lum_alpha_mode mode = LUM_ALPHA_OPAQUE; mode <= LUM_ALPHA_MASK; mode++)
            prepare(pipelines, (lum_pipeline_key){ LUM_TECHNIQUE_SPRITES, .alpha_mode = mode, features });
    for (uint32_t features = 0; features <= LUM_IS_UNLIT; features += LUM_IS_UNLIT) {
        for (lum_alpha_mode mode = LUM_ALPHA_OPAQUE; mode <= LUM_ALPHA_BLEND; mode++)
            prepare(pipelines, (lum_pipeline_key){ LUM_TECHNIQUE_MESH, LUM_TOPOLOGY_TRIANGLES, mode, features });
        for (lum_topology topology = LUM_TOPOLOGY_LINES; topology <= LUM_TOPOLOGY_POINTS; topology++)
            prepare(pipelines, (lum_pipeline_key){ LUM_TECHNIQUE_MESH, topology, LUM_ALPHA_BLEND, features });
    }
}

static void abandon(void *task)
{
    lum_render_task_abandon(&((pipeline_task *)task)->base);
}

void lum_pipelines_free(lum_pipelines *pipelines)
{
    lum_id_map_free(&pipelines->built_in.pipelines, abandon);
}

lum_program *lum_program_create(const char *name)
{
    lum_program *program = lum_allocate(1, sizeof *program, "a shader");
    if (program)
        *program = (lum_program){ .name = name, .references = 1 };
    return program;
}

void lum_program_destroy(lum_program *program)
{
    for (lum_program *next; program; program = next) {
        next = program->fallback;
        lum_id_map_free(&program->pipelines, abandon);
        release_code(program);
    }
}
