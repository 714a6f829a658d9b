/* The built-in types of animation. */
#include "animation/animation.h"
#include "animation/playhead.h"
#include "world/builtin.h"
#include "world/defaults.h"

_Static_assert(sizeof(lum_playhead) == 64 && sizeof(lum_animator) == 288 && sizeof(lum_flipbook) == 96 &&
                   sizeof(lum_attachment) == 128 && sizeof(lum_animation_event) == 32 && sizeof(lum_blends) == 288 &&
                   sizeof(lum_layer) == 864 && sizeof(lum_root_motion) == 128 && sizeof(lum_morphs) == 3328 &&
                   sizeof(lum_override) == 144 && sizeof(lum_ragdoll) == 1728 && sizeof(lum_ragdoll_part) == 96,
               "modules compile these sizes in");

/* These are declared only so that others can nest them. */
#define PLAYHEAD LUM_HANDLE_(lum_component, 116)
#define CLIP LUM_HANDLE_(lum_component, 117)
#define BLEND LUM_HANDLE_(lum_component, 123)
#define LAYER LUM_HANDLE_(lum_component, 124)
#define OVERRIDE LUM_HANDLE_(lum_component, 125)
#define RAGDOLL_BONE LUM_HANDLE_(lum_component, 126)

static void resolve_animators(void *values, size_t count)
{
    for (lum_animator *animator = values; count--; animator++) {
        lum_playhead_resolve(&animator->clip.playhead);
        lum_playhead_resolve(&animator->fading.playhead);
    }
}

static void resolve_flipbooks(void *values, size_t count)
{
    for (lum_flipbook *book = values; count--; book++) {
        lum_playhead_resolve(&book->playhead);
        if (lum_zeros_mark(&book->zeros))
            book->rate = lum_or_default(book->rate, 12);
    }
}

static void resolve_attachments(void *values, size_t count)
{
    for (lum_attachment *attachment = values; count--; attachment++)
        if (lum_zeros_mark(&attachment->zeros))
            attachment->scale = lum_or_default(attachment->scale, 1);
}

static void resolve_overrides(void *values, size_t count)
{
    for (lum_bone_overrides *all = values; count--; all++)
        for (lum_override *each = all->overrides; each < all->overrides + LUM_MAX_OVERRIDES && *each->bone; each++)
            if (lum_zeros_mark(&each->zeros))
                each->weight = lum_or_default(each->weight, 1);
}

static lum_status declare_playback(lum_world *world)
{
    const lum_builtin builtins[] = {
        { PLAYHEAD,
          LUM_BUILTIN(
              lum_playhead, LUM_KIND_BUFFER, NULL, LUM_FIELD(lum_playhead, time), LUM_FIELD(lum_playhead, speed),
              LUM_FIELD(lum_playhead, flags), LUM_FIELD(lum_playhead, mark_count), LUM_FIELD(lum_playhead, marks),
              LUM_FIELD(lum_playhead, advance), LUM_FIELD(lum_playhead, has_begun), LUM_FIELD(lum_playhead, has_ended),
              LUM_FIELD(lum_playhead, unused), LUM_FIELD(lum_playhead, zeros), LUM_REMOVED_FIELD("reserved"),
              LUM_FLAG_NAMES(flags, "looping|paused")),
          NULL },
        { CLIP,
          LUM_BUILTIN(lum_clip, LUM_KIND_BUFFER, NULL, LUM_FIELD(lum_clip, name), LUM_FIELD(lum_clip, index),
                      LUM_FIELD(lum_clip, is_blend), LUM_FIELD_STRUCT(lum_clip, playhead, PLAYHEAD),
                      LUM_REMOVED_FIELD("reserved")),
          NULL },
        { LUM_ANIMATOR,
          LUM_BUILTIN(lum_animator, LUM_KIND_COMPONENT, NULL, LUM_FIELD_STRUCT(lum_animator, clip, CLIP),
                      LUM_FIELD_STRUCT(lum_animator, fading, CLIP), LUM_FIELD(lum_animator, fade),
                      LUM_FIELD(lum_animator, fade_left), LUM_FIELD(lum_animator, hold),
                      LUM_FIELD(lum_animator, reserved)),
          NULL },
        { LUM_FLIPBOOK,
          LUM_BUILTIN(lum_flipbook, LUM_KIND_COMPONENT, NULL, LUM_FIELD_AS(lum_flipbook, cell, LUM_TYPE_UINT16),
                      LUM_FIELD(lum_flipbook, columns), LUM_FIELD(lum_flipbook, first_frame),
                      LUM_FIELD(lum_flipbook, frame_count), LUM_FIELD(lum_flipbook, rate),
                      LUM_FIELD_STRUCT(lum_flipbook, playhead, PLAYHEAD), LUM_FIELD(lum_flipbook, zeros),
                      LUM_FIELD(lum_flipbook, reserved)),
          NULL },
        { LUM_ATTACHMENT,
          LUM_BUILTIN(lum_attachment, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_attachment, node),
                      LUM_FIELD(lum_attachment, position), LUM_FIELD(lum_attachment, rotation),
                      LUM_FIELD(lum_attachment, scale), LUM_FIELD(lum_attachment, zeros),
                      LUM_FIELD(lum_attachment, reserved)),
          NULL },
        { LUM_ANIMATION_EVENT,
          LUM_BUILTIN(lum_animation_event, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_animation_event, entity),
                      LUM_FIELD_AS(lum_animation_event, kind, LUM_TYPE_UINT32), LUM_FIELD(lum_animation_event, clip),
                      LUM_FIELD(lum_animation_event, mark), LUM_FIELD(lum_animation_event, layer),
                      LUM_FIELD(lum_animation_event, reserved)),
          NULL },
    };
    return lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins));
}

static lum_status declare_blending(lum_world *world)
{
    const lum_builtin builtins[] = {
        { BLEND,
          LUM_BUILTIN(lum_blend, LUM_KIND_BUFFER, NULL, LUM_FIELD(lum_blend, names), LUM_FIELD(lum_blend, indices),
                      LUM_FIELD(lum_blend, share), LUM_FIELD(lum_blend, reserved)),
          NULL },
        { LUM_BLENDS,
          LUM_BUILTIN(lum_blends, LUM_KIND_COMPONENT, NULL, LUM_FIELD_STRUCT(lum_blends, clip, BLEND),
                      LUM_FIELD_STRUCT(lum_blends, fading, BLEND)),
          NULL },
        { LAYER,
          LUM_BUILTIN(lum_layer, LUM_KIND_BUFFER, NULL, LUM_FIELD_STRUCT(lum_layer, animator, LUM_ANIMATOR),
                      LUM_FIELD_STRUCT(lum_layer, blends, LUM_BLENDS), LUM_FIELD(lum_layer, mask),
                      LUM_FIELD(lum_layer, weight), LUM_FIELD(lum_layer, is_active), LUM_FIELD(lum_layer, unused),
                      LUM_FIELD(lum_layer, reserved)),
          NULL },
        { LUM_LAYERS, LUM_BUILTIN(lum_layers, LUM_KIND_COMPONENT, NULL, LUM_FIELD_STRUCT(lum_layers, layers, LAYER)),
          NULL },
        { LUM_ROOT_MOTION,
          LUM_BUILTIN(lum_root_motion, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_root_motion, bone),
                      LUM_FIELD(lum_root_motion, flags), LUM_FIELD(lum_root_motion, translation),
                      LUM_FIELD(lum_root_motion, turn), LUM_FIELD(lum_root_motion, walk),
                      LUM_FIELD(lum_root_motion, reserved), LUM_FLAG_NAMES(flags, "vertical|turn|manual")),
          NULL },
        { LUM_MORPHS,
          LUM_BUILTIN(lum_morphs, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_morphs, names),
                      LUM_FIELD(lum_morphs, weights)),
          NULL },
    };
    return lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins));
}

static lum_status declare_bones(lum_world *world)
{
    const lum_builtin builtins[] = {
        { OVERRIDE,
          LUM_BUILTIN(lum_override, LUM_KIND_BUFFER, NULL, LUM_FIELD(lum_override, bone),
                      LUM_FIELD_AS(lum_override, kind, LUM_TYPE_UINT32), LUM_FIELD(lum_override, flags),
                      LUM_FIELD(lum_override, target), LUM_FIELD(lum_override, rotation), LUM_FIELD(lum_override, pole),
                      LUM_FIELD(lum_override, axis), LUM_FIELD(lum_override, max_angle),
                      LUM_FIELD(lum_override, weight), LUM_FIELD(lum_override, zeros),
                      LUM_FIELD(lum_override, reserved), LUM_ENUM_NAMES(kind, "position|ik|rotation|offset|aim"),
                      LUM_FLAG_NAMES(flags, "model_space|local_space")),
          NULL },
        { LUM_BONE_OVERRIDES,
          LUM_BUILTIN(lum_bone_overrides, LUM_KIND_COMPONENT, NULL,
                      LUM_FIELD_STRUCT(lum_bone_overrides, overrides, OVERRIDE)),
          NULL },
        { RAGDOLL_BONE,
          LUM_BUILTIN(lum_ragdoll_bone, LUM_KIND_BUFFER, NULL, LUM_FIELD(lum_ragdoll_bone, body),
                      LUM_FIELD(lum_ragdoll_bone, node), LUM_FIELD(lum_ragdoll_bone, position),
                      LUM_FIELD(lum_ragdoll_bone, rotation)),
          NULL },
        { LUM_RAGDOLL,
          LUM_BUILTIN(lum_ragdoll, LUM_KIND_COMPONENT, NULL, LUM_FIELD_STRUCT(lum_ragdoll, bones, RAGDOLL_BONE),
                      LUM_FIELD(lum_ragdoll, bone_count), LUM_FIELD(lum_ragdoll, root), LUM_FIELD(lum_ragdoll, offset),
                      LUM_FIELD(lum_ragdoll, fade), LUM_FIELD(lum_ragdoll, fade_left),
                      LUM_FIELD(lum_ragdoll, has_collider), LUM_FIELD(lum_ragdoll, has_body),
                      LUM_FIELD(lum_ragdoll, has_character), LUM_FIELD(lum_ragdoll, moves_parent),
                      LUM_FIELD_STRUCT(lum_ragdoll, collider, LUM_COLLIDER),
                      LUM_FIELD_STRUCT(lum_ragdoll, body, LUM_BODY),
                      LUM_FIELD_STRUCT(lum_ragdoll, character, LUM_CHARACTER), LUM_FIELD(lum_ragdoll, reserved)),
          NULL },
        { LUM_RAGDOLL_PART,
          LUM_BUILTIN(lum_ragdoll_part, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_ragdoll_part, ragdoll),
                      LUM_FIELD(lum_ragdoll_part, bone), LUM_FIELD(lum_ragdoll_part, reserved)),
          NULL },
    };
    return lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins));
}

lum_status lum_animation_types_declare(lum_world *world)
{
    if (declare_playback(world) != LUM_OK || declare_blending(world) != LUM_OK || declare_bones(world) != LUM_OK)
        return lum_error_status();
    lum_defaults_attach(world, LUM_ANIMATOR, resolve_animators);
    lum_defaults_attach(world, LUM_FLIPBOOK, resolve_flipbooks);
    lum_defaults_attach(world, LUM_ATTACHMENT, resolve_attachments);
    lum_defaults_attach(world, LUM_BONE_OVERRIDES, resolve_overrides);
    return LUM_OK;
}
