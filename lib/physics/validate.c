/* The limits of every number that reaches the simulation. lumina-physics(7) lists them. */
#include "physics/validate.h"

#include "tile/tile_grid.h"

static const float smallest_size = 0.001f, largest_size = 1e5f;

#define NUMBER(value, field, least, most) lum_check_number("." #field, (value)->field, least, most)
#define VECTOR(value, field, most) lum_check_vector("." #field, (value)->field, most)

bool lum_check_number(const char *field, float value, float least, float most)
{
    if (value >= least && value <= most)
        return true;
    lum_fail(LUM_ERROR_INVALID, "its %s is %g; the limits are %g and %g", field, value, least, most);
    return false;
}

bool lum_check_vector(const char *field, lum_vec3 value, float most)
{
    if (lum_vec3_is_within(value, most))
        return true;
    lum_fail(LUM_ERROR_INVALID, "its %s is (%g %g %g); the limit is %g each way", field, value.x, value.y, value.z,
             most);
    return false;
}

bool lum_check_rotation(const char *field, lum_quat value)
{
    if (isfinite(value.x * value.x + value.y * value.y + value.z * value.z + value.w * value.w))
        return true;
    lum_fail(LUM_ERROR_INVALID, "its %s is (%g %g %g %g), which is no rotation", field, value.x, value.y, value.z,
             value.w);
    return false;
}

static bool check_kind(uint32_t kind, uint32_t last, const char *type)
{
    if (kind > last)
        lum_fail(LUM_ERROR_INVALID, "its .kind is %u, which is no %s", kind, type);
    return kind <= last;
}

static bool check_size(const char *field, float size, float scale)
{
    const float scaled = size * fabsf(scale);
    if (scaled >= smallest_size && scaled <= largest_size)
        return true;
    lum_fail(LUM_ERROR_INVALID, "its %s is %g at a scale of %g; together they must be from %g to %g", field, size,
             scale, smallest_size, largest_size);
    return false;
}

bool lum_check_shape(const lum_shape *shape, lum_vec3 scale)
{
    if (!check_kind(shape->kind, LUM_SHAPE_TILES, "lum_shape_kind") ||
        !lum_check_vector("shape's .position", lum_vec3_multiply(shape->position, scale), largest_size) ||
        !lum_check_rotation("shape's .rotation", shape->rotation))
        return false;
    const float across = lum_max(fabsf(scale.x), fabsf(scale.z));
    switch (shape->kind) {
    case LUM_SHAPE_BOX:
        return check_size("box's .size.x", shape->size.x, scale.x) &&
               check_size("box's .size.y", shape->size.y, scale.y) &&
               check_size("box's .size.z", shape->size.z, scale.z);
    case LUM_SHAPE_SPHERE:
        return check_size("sphere's .radius", shape->radius, lum_max(across, fabsf(scale.y)));
    case LUM_SHAPE_CAPSULE:
        return check_size("capsule's .radius", shape->radius, across) &&
               check_size("capsule's .height", shape->height, scale.y);
    case LUM_SHAPE_TILES:
        return shape->size.z == 0 || check_size("tiles' .size.z", shape->size.z, scale.z);
    default:
        return true;
    }
}

bool lum_check_tile_map(const lum_tile_map *map, lum_vec3 scale)
{
    const lum_vec2 cell = lum_tile_cell_size(map), extent = lum_tile_map_extent(map);
    return check_size("map's .tile_size.x", cell.x, scale.x) && check_size("map's .tile_size.y", cell.y, scale.y) &&
           lum_check_vector("map's extent", lum_vec3_make(extent.x * scale.x, extent.y * scale.y, 0),
                            LUM_PHYSICS_EXTENT);
}

bool lum_check_pose(const lum_transform *pose)
{
    return lum_check_vector("position", pose->position, LUM_PHYSICS_EXTENT) &&
           lum_check_rotation("rotation", pose->rotation) && lum_check_vector("scale", pose->scale, 1e9f);
}

bool lum_check_collider(const lum_collider *collider)
{
    return NUMBER(collider, friction, 0, 10) && NUMBER(collider, restitution, 0, 1);
}

bool lum_check_body(const lum_body *body)
{
    return check_kind(body->kind, LUM_BODY_STATIC, "lum_body_kind") &&
           (body->mass == 0 || NUMBER(body, mass, 1e-6f, 1e9f)) && NUMBER(body, damping, 0, 1000) &&
           NUMBER(body, angular_damping, 0, 1000) && NUMBER(body, gravity_scale, -1000, 1000) &&
           VECTOR(body, velocity, LUM_MAX_SPEED) && VECTOR(body, spin, LUM_MAX_SPEED) &&
           VECTOR(body, force, LUM_MAX_FORCE) && VECTOR(body, torque, LUM_MAX_FORCE) &&
           VECTOR(body, impulse, LUM_MAX_FORCE) && VECTOR(body, angular_impulse, LUM_MAX_FORCE) &&
           NUMBER(body, rest_time, 0, INFINITY);
}

static bool check_limits(const lum_joint *joint)
{
    const bool turns =
        joint->kind == LUM_JOINT_HINGE || joint->kind == LUM_JOINT_BALL || joint->kind == LUM_JOINT_CONE_TWIST;
    const float most = turns ? LUM_PI : largest_size;
    const float least = joint->kind == LUM_JOINT_BALL || joint->kind == LUM_JOINT_SPRING ? 0 : -most;
    return !(joint->flags & LUM_JOINT_LIMITED) ||
           (NUMBER(joint, min, least, most) && NUMBER(joint, max, joint->min, most));
}

bool lum_check_joint(const lum_joint *joint)
{
    const bool is_driven = joint->kind == LUM_JOINT_HINGE || joint->kind == LUM_JOINT_SLIDER;
    if (!joint->body.id || joint->body.id == joint->other.id) {
        lum_fail(LUM_ERROR_INVALID, "its joint needs a .body, and an .other that is not the same");
        return false;
    }
    if (joint->motor_strength > 0 && !is_driven) {
        lum_fail(LUM_ERROR_INVALID, "its joint has a motor, but is neither a hinge nor a slider");
        return false;
    }
    return check_kind(joint->kind, LUM_JOINT_CONE_TWIST, "lum_joint_kind") && VECTOR(joint, anchor, largest_size) &&
           VECTOR(joint, axis, largest_size) && VECTOR(joint, other_anchor, 4 * LUM_PHYSICS_EXTENT) &&
           check_limits(joint) && NUMBER(joint, motor_speed, -LUM_MAX_SPEED, LUM_MAX_SPEED) &&
           NUMBER(joint, motor_strength, 0, LUM_MAX_FORCE) && NUMBER(joint, length, 0, largest_size) &&
           NUMBER(joint, stiffness, 0, LUM_MAX_FORCE) && NUMBER(joint, damping, 0, LUM_MAX_FORCE) &&
           NUMBER(joint, swing, 0, LUM_PI) && NUMBER(joint, break_force, 0, LUM_MAX_FORCE) &&
           NUMBER(joint, break_torque, 0, LUM_MAX_FORCE) && lum_check_rotation(".rest", joint->rest);
}

bool lum_check_character(const lum_character *character)
{
    return VECTOR(character, walk, LUM_MAX_SPEED) && NUMBER(character, jump, 0, LUM_MAX_SPEED) &&
           NUMBER(character, max_slope, 0, 1.5f) && NUMBER(character, step_height, 0, largest_size) &&
           NUMBER(character, gravity_scale, 0, 1000) && NUMBER(character, strength, 0, LUM_MAX_FORCE) &&
           VECTOR(character, velocity, LUM_MAX_SPEED) && VECTOR(character, foothold, 4 * LUM_PHYSICS_EXTENT) &&
           VECTOR(character, foothold_place, 2 * LUM_PHYSICS_EXTENT) && VECTOR(character, up, 4 * LUM_PHYSICS_EXTENT);
}

bool lum_check_settings(const lum_physics_settings *settings)
{
    return VECTOR(settings, gravity, LUM_MAX_SPEED) &&
           (settings->longest_step == 0 || NUMBER(settings, longest_step, 1e-4f, 1)) &&
           lum_check_number(".iterations", (float)settings->iterations, 0, 1000);
}
