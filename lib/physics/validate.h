/* What physics refuses. Each check fails with a message that goes on from an entity's name, as in "its .mass is -1". */
#pragma once

#include <lumina/body.h>
#include <lumina/character.h>
#include <lumina/joint.h>
#include <lumina/tile_map.h>

/* Floats are a sixteenth of a metre apart there. */
#define LUM_PHYSICS_EXTENT 1e6f
#define LUM_MAX_SPEED 1e5f
#define LUM_MAX_FORCE 1e15f

/* Each also refuses what is not a number. */
bool lum_check_number(const char *field, float value, float least, float most);
bool lum_check_vector(const char *field, lum_vec3 value, float most);
bool lum_check_rotation(const char *field, lum_quat value);

/* For one that is not a compound, at the scale that it is to have. */
bool lum_check_shape(const lum_shape *shape, lum_vec3 scale);
bool lum_check_tile_map(const lum_tile_map *map, lum_vec3 scale);

bool lum_check_pose(const lum_transform *pose);
bool lum_check_collider(const lum_collider *collider);
bool lum_check_body(const lum_body *body);
bool lum_check_joint(const lum_joint *joint);
bool lum_check_character(const lum_character *character);
bool lum_check_settings(const lum_physics_settings *settings);

static inline bool lum_vec3_is_within(lum_vec3 v, float most)
{
    return fabsf(v.x) <= most && fabsf(v.y) <= most && fabsf(v.z) <= most;
}
