/* The built-in types of physics. */
#include "physics/physics_state.h"
#include "physics/pose_history.h"
#include "scene/node_id.h"
#include "world/builtin.h"

#include <lumina/character.h>

_Static_assert(sizeof(lum_physics_settings) == 64 && sizeof(lum_shape) == 80 && sizeof(lum_collider) == 128 &&
                   sizeof(lum_body) == 128 && sizeof(lum_contact) == 64 && sizeof(lum_joint) == 128 &&
                   sizeof(lum_character) == 128 && sizeof(lum_joint_broken) == 64,
               "modules compile these sizes in");

static const lum_physics_settings first_settings = { .gravity = { 0, -9.81f, 0 } };

static void resolve_colliders(void *values, size_t count)
{
    for (lum_collider *collider = values; count--; collider++) {
        if (lum_zeros_mark(&collider->zeros)) {
            collider->friction = lum_or_default(collider->friction, 0.5f);
            collider->shape.node = lum_node_or_none(collider->shape.node);
        }
    }
}

static void resolve_bodies(void *values, size_t count)
{
    for (lum_body *body = values; count--; body++)
        if (lum_zeros_mark(&body->zeros))
            body->gravity_scale = lum_or_default(body->gravity_scale, 1);
}

static void resolve_characters(void *values, size_t count)
{
    for (lum_character *character = values; count--; character++) {
        if (lum_zeros_mark(&character->zeros)) {
            character->gravity_scale = lum_or_default(character->gravity_scale, 1);
            character->strength = lum_or_default(character->strength, 400);
        }
    }
}

#define CONTACT(name)                                                                                                 \
    LUM_BUILTIN_NAMED(lum_contact, name, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_contact, a), LUM_FIELD(lum_contact, b),  \
                      LUM_FIELD(lum_contact, point), LUM_FIELD(lum_contact, normal), LUM_FIELD(lum_contact, impulse), \
                      LUM_FIELD(lum_contact, reserved))

static lum_status declare_bodies(lum_world *world)
{
    const lum_builtin builtins[] = {
        { LUM_PHYSICS,
          LUM_BUILTIN(lum_physics_settings, LUM_KIND_SINGLETON, &first_settings,
                      LUM_FIELD(lum_physics_settings, gravity), LUM_FIELD(lum_physics_settings, longest_step),
                      LUM_FIELD(lum_physics_settings, iterations), LUM_FIELD(lum_physics_settings, reserved)),
          NULL },
        { LUM_SHAPES,
          LUM_BUILTIN(lum_shape, LUM_KIND_BUFFER, NULL, LUM_FIELD_AS(lum_shape, kind, LUM_TYPE_UINT32),
                      LUM_FIELD(lum_shape, size), LUM_FIELD(lum_shape, radius), LUM_FIELD(lum_shape, height),
                      LUM_FIELD(lum_shape, model), LUM_FIELD(lum_shape, parts), LUM_FIELD(lum_shape, position),
                      LUM_FIELD(lum_shape, rotation), LUM_FIELD(lum_shape, reserved), LUM_FIELD(lum_shape, node),
                      LUM_ENUM_NAMES(kind, "box|sphere|capsule|hull|mesh|compound|tiles"), LUM_NODE_NAMES(node)),
          NULL },
        { LUM_COLLIDER,
          LUM_BUILTIN(lum_collider, LUM_KIND_COMPONENT, NULL, LUM_FIELD_STRUCT(lum_collider, shape, LUM_SHAPES),
                      LUM_FIELD(lum_collider, friction), LUM_FIELD(lum_collider, restitution),
                      LUM_FIELD(lum_collider, layers), LUM_FIELD(lum_collider, mask), LUM_FIELD(lum_collider, flags),
                      LUM_FIELD(lum_collider, zeros), LUM_FIELD(lum_collider, reserved),
                      LUM_FLAG_NAMES(flags, "trigger|no_friction")),
          NULL },
        { LUM_BODY,
          LUM_BUILTIN(lum_body, LUM_KIND_COMPONENT, NULL, LUM_FIELD_AS(lum_body, kind, LUM_TYPE_UINT32),
                      LUM_FIELD(lum_body, flags), LUM_FIELD(lum_body, mass), LUM_FIELD(lum_body, damping),
                      LUM_FIELD(lum_body, angular_damping), LUM_FIELD(lum_body, gravity_scale),
                      LUM_FIELD(lum_body, velocity), LUM_FIELD(lum_body, spin), LUM_FIELD(lum_body, force),
                      LUM_FIELD(lum_body, torque), LUM_FIELD(lum_body, impulse), LUM_FIELD(lum_body, angular_impulse),
                      LUM_FIELD(lum_body, rest_time), LUM_FIELD(lum_body, is_asleep), LUM_FIELD(lum_body, has_jumped),
                      LUM_FIELD(lum_body, unused), LUM_FIELD(lum_body, zeros), LUM_FIELD(lum_body, reserved),
                      LUM_ENUM_NAMES(kind, "dynamic|kinematic|static"),
                      LUM_FLAG_NAMES(flags, "lock_x|lock_y|lock_z|lock_turn_x|lock_turn_y|lock_turn_z|continuous|"
                                            "never_sleeps|no_gravity")),
          NULL },
        { LUM_CONTACT_BEGUN, CONTACT("lum_contact_begun"), NULL },
        { LUM_CONTACT_ENDED, CONTACT("lum_contact_ended"), NULL },
        { LUM_TRIGGER_ENTERED, CONTACT("lum_trigger_entered"), NULL },
        { LUM_TRIGGER_LEFT, CONTACT("lum_trigger_left"), NULL },
        { LUM_PAIRS,
          LUM_BUILTIN(lum_pair, LUM_KIND_BUFFER, NULL, LUM_FIELD(lum_pair, owner), LUM_FIELD(lum_pair, other),
                      LUM_FIELD(lum_pair, kind), LUM_FIELD(lum_pair, status), LUM_FIELD(lum_pair, point_count),
                      LUM_FIELD(lum_pair, normal), LUM_FIELD(lum_pair, points), LUM_FIELD(lum_pair, impulses),
                      LUM_FORMER_FIELD(owner, "a"), LUM_FORMER_FIELD(other, "b"), LUM_FORMER_FIELD(kind, "is_trigger")),
          "LUM_COLLIDER" },
        { LUM_AWAKE, LUM_DESC(lum_component_desc, .name = "lum_awake"), "LUM_BODY" },
    };
    return lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins));
}

lum_status lum_physics_declare(lum_physics *physics)
{
    const lum_builtin builtins[] = {
        { LUM_JOINT,
          LUM_BUILTIN(lum_joint, LUM_KIND_COMPONENT, NULL, LUM_FIELD_AS(lum_joint, kind, LUM_TYPE_UINT32),
                      LUM_FIELD(lum_joint, flags), LUM_FIELD(lum_joint, body), LUM_FIELD(lum_joint, other),
                      LUM_FIELD(lum_joint, anchor), LUM_FIELD(lum_joint, axis), LUM_FIELD(lum_joint, other_anchor),
                      LUM_FIELD(lum_joint, min), LUM_FIELD(lum_joint, max), LUM_FIELD(lum_joint, motor_speed),
                      LUM_FIELD(lum_joint, motor_strength), LUM_FIELD(lum_joint, length),
                      LUM_FIELD(lum_joint, stiffness), LUM_FIELD(lum_joint, damping), LUM_FIELD(lum_joint, rest),
                      LUM_FIELD(lum_joint, is_bound), LUM_FIELD(lum_joint, is_broken), LUM_FIELD(lum_joint, unused),
                      LUM_FIELD(lum_joint, swing), LUM_FIELD(lum_joint, break_force),
                      LUM_FIELD(lum_joint, break_torque), LUM_FIELD(lum_joint, reserved),
                      LUM_ENUM_NAMES(kind, "fixed|hinge|ball|slider|spring|cone_twist"),
                      LUM_FLAG_NAMES(flags, "limited|collides")),
          NULL },
        { LUM_JOINT_BROKEN,
          LUM_BUILTIN(lum_joint_broken, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_joint_broken, joint),
                      LUM_FIELD(lum_joint_broken, body), LUM_FIELD(lum_joint_broken, other),
                      LUM_FIELD(lum_joint_broken, force), LUM_FIELD(lum_joint_broken, torque),
                      LUM_FIELD(lum_joint_broken, reserved)),
          NULL },
        { LUM_CHARACTER,
          LUM_BUILTIN(
              lum_character, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_character, walk), LUM_FIELD(lum_character, jump),
              LUM_FIELD(lum_character, max_slope), LUM_FIELD(lum_character, step_height),
              LUM_FIELD(lum_character, gravity_scale), LUM_FIELD(lum_character, strength),
              LUM_FIELD(lum_character, velocity), LUM_FIELD(lum_character, ground_normal),
              LUM_FIELD(lum_character, ground), LUM_FIELD(lum_character, obstacle), LUM_FIELD(lum_character, foothold),
              LUM_FIELD(lum_character, foothold_place), LUM_FIELD(lum_character, zeros), LUM_FIELD(lum_character, up),
              LUM_FIELD(lum_character, flags), LUM_FIELD(lum_character, reserved), LUM_FLAG_NAMES(flags, "manual")),
          NULL },
    };
    lum_world *world = physics->world;
    if (declare_bodies(world) != LUM_OK || lum_pose_histories_declare(world) != LUM_OK ||
        lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins)) != LUM_OK)
        return lum_error_status();
    lum_defaults_attach(world, LUM_COLLIDER, resolve_colliders);
    lum_defaults_attach(world, LUM_BODY, resolve_bodies);
    lum_defaults_attach(world, LUM_CHARACTER, resolve_characters);
    return LUM_OK;
}
