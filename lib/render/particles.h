/* The particles of all emitters. They are the render queue's alone, and move on as it draws. */
#pragma once

#include "render/views.h"

#include <lumina/random.h>

/* It outlives its entity until its last particle has gone. */
typedef struct lum_particle_emitter {
    lum_link link;
    lum_particles settings;
    uint32_t layers;
    lum_sphere bounds;
    lum_vector particles, parameter_sections;

    uint64_t id;
    bool is_local;
    uint64_t seen; /* the frame in which its entity last was */
    lum_transform pose, last_pose;
    uint32_t burst, owed; /* the total as it last was, and what has been added to that */
    double phase;         /* how much of its next particle its rate has made */
    lum_random random;
} lum_particle_emitter;

/* All zeroes is empty. */
typedef struct lum_particle_scene {
    lum_id_map by_entity;
    lum_list emitters;
    lum_vector moving;       /* scratch */
    double time, frame_time; /* as a packet's, when it was last moved on */
    bool has_jumped;         /* the caller sets this for a packet that has */
} lum_particle_scene;

void lum_particle_scene_update(lum_particle_scene *scene, lum_frame_plan *plan);
void lum_particle_scene_free(lum_particle_scene *scene);

/* A view sees only those of its own kind, 2D or 3D. */
bool lum_particle_emitter_is_seen(const lum_particle_emitter *emitter, const lum_view *view);

/* It goes to the pass that was added last. `bindings` are the view's. */
void lum_particle_emitter_draw(lum_particle_emitter *emitter, lum_frame_plan *plan, const lum_view *view,
                               uint32_t bindings);
