/* Emits, moves and draws particles.
 *
 * A step is the exact solution for a constant acceleration and a linear drag, and each particle is born at its own
 * moment within the frame, on the emitter's way. So the picture does not depend on the frame rate, and after a gap of
 * any length an emitter looks as if it had been drawn all along. */
#include "render/particles.h"

#include "base/memory.h"
#include "render/sprite_draws.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    MOST_OF_AN_EMITTER = 1 << 16,
    MOST_IN_ALL = 1 << 20,
    PARTICLES_A_BATCH = 2048,
};

static const char what[] = "particles";
static const double longest_step_back =
    0.25; /* that particles wait out, as for a correction; after more they restart */

typedef struct particle {
    lum_vec3 position, velocity;
    float age, lifetime;
    float scale, angle, spin;
    float depth; /* while it is sorted */
} particle;

/* What a time does to a velocity and to an acceleration. */
typedef struct step {
    float seconds, kept, way, fall;
} step;

typedef struct update {
    const lum_particle_scene *scene;
    double seconds, local_seconds;
    _Atomic int64_t room;
    atomic_bool is_full;
} update;

static step step_for(float seconds, float drag)
{
    const float loss = lum_positive_or(drag, 0) * seconds, kept = expf(-loss);
    if (loss < 0.01f)
        return (step){ seconds, kept, seconds * (1 - loss / 2), seconds * seconds / 2 };
    return (step){ seconds, kept, (1 - kept) / drag, (seconds - (1 - kept) / drag) / drag };
}

/* Returns whether it is still alive. */
static bool advance(particle *own, step by, lum_vec3 acceleration)
{
    own->position =
        lum_vec3_add_scaled(lum_vec3_add_scaled(own->position, own->velocity, by.way), acceleration, by.fall);
    own->velocity = lum_vec3_add_scaled(lum_vec3_scale(own->velocity, by.kept), acceleration, by.way);
    own->angle += own->spin * by.seconds;
    own->age += by.seconds;
    return own->age < own->lifetime && isfinite(own->position.x + own->position.y + own->position.z);
}

static float lifetime_of(const lum_particles *settings)
{
    return lum_positive_or(settings->lifetime, 1);
}

static float varied(lum_particle_emitter *emitter)
{
    return 1 - fminf(lum_positive_or(emitter->settings.variation, 0), 1) * lum_random_float(&emitter->random);
}

/* Evenly over a cap around +Y, or in 2D over an arc. */
static lum_vec3 random_direction(lum_particle_emitter *emitter)
{
    const float spread = fminf(lum_positive_or(emitter->settings.spread, 0), LUM_PI);
    const float turn = lum_random_between(&emitter->random, -1, 1);
    if (emitter->settings.flags & LUM_DRAW_2D)
        return lum_vec3_make(sinf(turn * spread), cosf(turn * spread), 0);
    const float up = lum_lerp(1, cosf(spread), lum_random_float(&emitter->random)), out = sqrtf(fmaxf(1 - up * up, 0));
    return lum_vec3_make(out * cosf(turn * LUM_PI), up, out * sinf(turn * LUM_PI));
}

/* `back` is the share of the emitter's way in this frame that lies after its birth. */
static particle give_birth(lum_particle_emitter *emitter, float back)
{
    const lum_particles *settings = &emitter->settings;
    lum_random *random = &emitter->random;
    lum_transform pose = emitter->pose;
    pose.position = lum_vec3_lerp(pose.position, emitter->last_pose.position, back);
    const lum_affine to_world = lum_affine_from(&pose);
    lum_vec3 offset = settings->extent;
    offset.x *= lum_random_between(random, -1, 1);
    offset.y *= lum_random_between(random, -1, 1);
    offset.z *= lum_random_between(random, -1, 1);

    particle born = { .position = lum_affine_point(&to_world, offset) };
    born.velocity = lum_quat_rotate(lum_quat_normalize(pose.rotation), random_direction(emitter));
    born.velocity = lum_vec3_scale(born.velocity, settings->speed * varied(emitter));
    born.lifetime = lifetime_of(settings) * varied(emitter);
    born.scale = varied(emitter);
    born.spin = settings->spin * lum_random_between(random, -1, 1);
    born.angle = settings->spin != 0 ? lum_random_between(random, -LUM_PI, LUM_PI) : 0;
    return born;
}

/* Returns how many of them there is room for. */
static size_t make_room(update *work, lum_particle_emitter *emitter, double wanted)
{
    const size_t count = LUM_ITEM_COUNT(&emitter->particles, particle);
    const int64_t fitting = (int64_t)fmin(wanted, (double)(MOST_OF_AN_EMITTER - count));
    const int64_t left = fitting ? atomic_fetch_sub(&work->room, fitting) : 0;
    const size_t granted = (size_t)LUM_MAX(LUM_MIN(fitting, left), 0);
    if ((double)granted < wanted)
        atomic_store(&work->is_full, true);
    return lum_vector_reserve(&emitter->particles, (count + granted) * sizeof(particle), what) ? granted : 0;
}

static void emit_one(lum_particle_emitter *emitter, float age, float back)
{
    particle born = give_birth(emitter, back);
    if (advance(&born, step_for(age, emitter->settings.drag), emitter->settings.acceleration))
        lum_vector_append(&emitter->particles, &born, sizeof born, what);
}

/* A burst is as old as the frame, and comes from where the emitter now is. */
static void emit(update *work, lum_particle_emitter *emitter, double seconds)
{
    const double rate = lum_positive_or(emitter->settings.rate, 0), lifetime = lifetime_of(&emitter->settings);
    for (size_t left = make_room(work, emitter, seconds < lifetime ? emitter->owed : 0); left--;)
        emit_one(emitter, (float)seconds, 0);
    const double made = emitter->phase + rate * seconds;
    emitter->phase = made - floor(made);
    for (size_t i = make_room(work, emitter, fmin(floor(made), ceil(rate * lifetime))); i--;) {
        const double age = (emitter->phase + (double)i) / rate;
        emit_one(emitter, (float)age, (float)fmin(age / seconds, 1));
    }
}

static void move_on(update *work, lum_particle_emitter *emitter, bool emits)
{
    const lum_particles *settings = &emitter->settings;
    const double seconds = emitter->is_local ? work->local_seconds : work->seconds;
    const step by = step_for((float)seconds, settings->drag);
    particle *all = LUM_ITEMS(&emitter->particles, particle);
    size_t kept = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&emitter->particles, particle); i++)
        if (advance(&all[i], by, settings->acceleration))
            all[kept++] = all[i];
    emitter->particles.length = kept * sizeof *all;
    if (emits)
        emit(work, emitter, seconds);
    emitter->owed = 0;

    lum_bounds box = LUM_NO_BOUNDS;
    const float radius = 0.71f * fmaxf(fabsf(settings->size), fabsf(settings->end_size));
    for (size_t i = 0; i < LUM_ITEM_COUNT(&emitter->particles, particle); i++)
        lum_bounds_add_sphere(&box, (lum_sphere){ LUM_ITEMS(&emitter->particles, particle)[i].position, radius });
    emitter->bounds = lum_sphere_around(box);
}

typedef struct moving_emitter {
    lum_particle_emitter *emitter;
    bool emits;
} moving_emitter;

static lum_status move_some_on(void *data, size_t begin, size_t end)
{
    update *work = data;
    for (size_t i = begin; i < end; i++) {
        const moving_emitter *own = &LUM_ITEMS(&work->scene->moving, moving_emitter)[i];
        move_on(work, own->emitter, own->emits);
    }
    return LUM_OK;
}

static void drop(lum_particle_scene *scene, lum_particle_emitter *emitter)
{
    lum_id_map_remove(&scene->by_entity, emitter->id);
    lum_list_remove(&scene->emitters, &emitter->link);
    lum_vector_free(&emitter->particles);
    lum_vector_free(&emitter->parameter_sections);
    free(emitter);
}

/* Returns NULL after lum_fail. */
static lum_particle_emitter *find_or_add(lum_particle_scene *scene, const lum_placed_emitter *placed)
{
    const uint64_t id = placed->entity.id;
    lum_particle_emitter *emitter = lum_id_map_find(&scene->by_entity, id);
    if (emitter)
        return emitter;
    if (!(emitter = lum_allocate(1, sizeof *emitter, what)) || !lum_id_map_add(&scene->by_entity, id, emitter, what)) {
        free(emitter);
        return NULL;
    }
    *emitter = (lum_particle_emitter){ .id = id, placed->is_local, .pose = placed->pose, .random = { id } };
    lum_list_append(&scene->emitters, &emitter->link);
    return emitter;
}

/* A total that has fallen, as in a rollback, emits nothing. */
static bool follow_entity(lum_particle_scene *scene, const lum_frame_plan *plan, const lum_placed_emitter *placed)
{
    lum_particle_emitter *emitter = find_or_add(scene, placed);
    if (!emitter)
        return false;
    const uint32_t added = placed->settings.burst - emitter->burst;
    const lum_entity_traits *traits = &placed->traits;
    emitter->owed = added <= INT32_MAX ? added : 0;
    emitter->burst = placed->settings.burst;
    emitter->settings = placed->settings;
    emitter->layers = traits->layers;
    emitter->last_pose = placed->settings.flags & LUM_DRAW_JUMPS ? placed->pose : emitter->pose;
    emitter->pose = placed->pose;
    emitter->seen = plan->library->frame;
    emitter->parameter_sections.length = 0;
    return !traits->sections_size ||
           lum_vector_append(&emitter->parameter_sections,
                             plan->packet->setting.parameter_sections.bytes + traits->first_section,
                             traits->sections_size, what);
}

static void advance_clocks(lum_particle_scene *scene, const lum_packet *packet, update *work)
{
    if (scene->has_jumped || packet->time < scene->time - longest_step_back) {
        LUM_LIST_FOR_EACH(link, &scene->emitters)
            drop(scene, LUM_CONTAINER_OF(link, lum_particle_emitter, link));
        scene->time = scene->frame_time = 0;
    }
    scene->has_jumped = false;
    work->seconds = fmax(packet->time - scene->time, 0);
    work->local_seconds = fmax(packet->frame_time - scene->frame_time, 0);
    scene->time += work->seconds;
    scene->frame_time += work->local_seconds;
}

void lum_particle_scene_update(lum_particle_scene *scene, lum_frame_plan *plan)
{
    const lum_vector *placed = &plan->packet->setting.emitters;
    update work = { scene, .room = MOST_IN_ALL };
    advance_clocks(scene, plan->packet, &work);
    for (size_t i = 0; i < LUM_ITEM_COUNT(placed, lum_placed_emitter); i++)
        lum_pass_list_check(plan->passes, follow_entity(scene, plan, &LUM_ITEMS(placed, lum_placed_emitter)[i]));

    scene->moving.length = 0;
    LUM_LIST_FOR_EACH(link, &scene->emitters) {
        lum_particle_emitter *emitter = LUM_CONTAINER_OF(link, lum_particle_emitter, link);
        const bool has_entity = emitter->seen == plan->library->frame;
        moving_emitter *moving =
            has_entity || emitter->particles.length ? lum_plan_push(plan, &scene->moving, sizeof *moving) : NULL;
        work.room -= (int64_t)LUM_ITEM_COUNT(&emitter->particles, particle);
        if (moving)
            *moving = (moving_emitter){ emitter, has_entity && !(emitter->settings.flags & LUM_DRAW_HIDDEN) };
        else
            drop(scene, emitter);
    }
    const size_t count = LUM_ITEM_COUNT(&scene->moving, moving_emitter), alive = (size_t)(MOST_IN_ALL - work.room);
    const size_t min_batch = 1 + count * PARTICLES_A_BATCH / (alive + 1);
    lum_pass_list_check(plan->passes, lum_render_for(plan->library->jobs, "move particles", count, min_batch,
                                                     move_some_on, &work) == LUM_OK);
    LUM_LIST_FOR_EACH(link, &scene->emitters)
        plan->statistics->particles +=
            LUM_ITEM_COUNT(&LUM_CONTAINER_OF(link, lum_particle_emitter, link)->particles, particle);
    if (work.is_full)
        lum_plan_warn(plan, LUM_TOO_MANY_PARTICLES);
}

void lum_particle_scene_free(lum_particle_scene *scene)
{
    LUM_LIST_FOR_EACH(link, &scene->emitters)
        drop(scene, LUM_CONTAINER_OF(link, lum_particle_emitter, link));
    lum_id_map_free(&scene->by_entity, NULL);
    lum_vector_free(&scene->moving);
}

bool lum_particle_emitter_is_seen(const lum_particle_emitter *emitter, const lum_view *view)
{
    const uint32_t flags = emitter->settings.flags;
    return emitter->particles.length && emitter->layers & view->layers && !(flags & LUM_DRAW_HIDDEN) &&
           (flags & LUM_DRAW_2D ? view->camera.is_2d
                                : !view->camera.is_2d && lum_frustum_touches(&view->frustum, emitter->bounds));
}

typedef struct writing {
    const lum_particle_emitter *emitter;
    void *instances;
} writing;

static lum_status write_instances(void *data, size_t begin, size_t end)
{
    const writing *work = data;
    const lum_particles *settings = &work->emitter->settings;
    const lum_lanes first = lum_lanes_load(&settings->color), last = lum_lanes_load(&settings->end_color);
    const float intensity = lum_brightness_of(settings->intensity);
    for (size_t i = begin; i < end; i++) {
        const particle *own = &LUM_ITEMS(&work->emitter->particles, particle)[i];
        const float share = own->age / own->lifetime,
                    size = lum_lerp(settings->size, settings->end_size, share) * own->scale;
        const lum_lanes mixed = first + (last - first) * share;
        const lum_color color = { mixed[0], mixed[1], mixed[2], fminf(fmaxf(mixed[3], 0), 1) };
        const lum_vec2 across = { size * cosf(own->angle), size * sinf(own->angle) };
        if (settings->flags & LUM_DRAW_2D)
            ((lum_gpu_sprite *)work->instances)[i] = (lum_gpu_sprite){ { own->position.x, own->position.y },
                                                                       across,
                                                                       { -across.y, across.x },
                                                                       { 1, 1 },
                                                                       .tint = lum_color_pack(&color) };
        else
            ((lum_gpu_particle *)work->instances)[i] =
                (lum_gpu_particle){ own->position, across, lum_color_linear(color, intensity) };
    }
    return LUM_OK;
}

static int from_the_back(const void *first, const void *second)
{
    const float a = ((const particle *)first)->depth, b = ((const particle *)second)->depth;
    return (a < b) - (a > b);
}

static void sort(lum_particle_emitter *emitter, const lum_view *view)
{
    particle *all = LUM_ITEMS(&emitter->particles, particle);
    const size_t count = LUM_ITEM_COUNT(&emitter->particles, particle);
    for (size_t i = 0; i < count; i++)
        all[i].depth = lum_row_apply(view->gpu.forward, all[i].position);
    qsort(all, count, sizeof *all, from_the_back);
}

void lum_particle_emitter_draw(lum_particle_emitter *emitter, lum_frame_plan *plan, const lum_view *view,
                               uint32_t bindings)
{
    const lum_particles *settings = &emitter->settings;
    const bool is_2d = view->camera.is_2d;
    const uint64_t image = settings->image.id ? settings->image.id : settings->texture.id;
    const lum_shading shading = lum_plan_find_shading(plan, settings->material.id, LUM_SHADER_FOR_SPRITES);
    const lum_vector *sections = &emitter->parameter_sections;
    lum_sprite_draw draw = {
        is_2d ? LUM_TECHNIQUE_SPRITES : LUM_TECHNIQUE_PARTICLES,
        &shading,
        .view = bindings,
        .area = { is_2d ? view->area.x : 0, is_2d ? view->area.y : 0, view->area.width, view->area.height },
        .constants = { view->to_clip, .flags = settings->flags & LUM_2D_FLAGS,
                       lum_plan_choose_parameters(plan, &shading, sections->bytes, sections->length) },
        .count = (uint32_t)LUM_ITEM_COUNT(&emitter->particles, particle)
    };
    draw.vertices =
        lum_pass_list_reserve(plan->passes, draw.count * (is_2d ? sizeof(lum_gpu_sprite) : sizeof(lum_gpu_particle)));
    if (!draw.vertices.buffer || !lum_sprite_image_find(plan, image ? image : LUM_SOFT_DOT, &draw.image))
        return;
    if (!is_2d && !(settings->flags & LUM_DRAW_ADDITIVE))
        sort(emitter, view);
    lum_pass_list_check(plan->passes,
                        lum_render_for(plan->library->jobs, "write particles", draw.count, PARTICLES_A_BATCH,
                                       write_instances,
                                       &(writing){ emitter, lum_gpu_span_memory(draw.vertices) }) == LUM_OK);
    lum_sprite_draw_add(plan, &draw);
}
