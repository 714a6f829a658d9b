/* The built-in types of animation, and its systems. */
#include "animation/animation.h"
#include "animation/playhead.h"
#include "world/builtin.h"
#include "world/defaults.h"

_Static_assert(sizeof(lum_playhead) == 64 && sizeof(lum_animator) == 288 && sizeof(lum_flipbook) == 96 &&
                   sizeof(lum_attachment) == 128 && sizeof(lum_animation_event) == 32,
               "modules compile these sizes in");

/* These are declared only so that others can nest them. */
#define PLAYHEAD LUM_HANDLE_(lum_component, 116)
#define CLIP LUM_HANDLE_(lum_component, 117)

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

static lum_status declare_types(lum_world *world)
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
                      LUM_FIELD(lum_clip, reserved), LUM_FIELD_STRUCT(lum_clip, playhead, PLAYHEAD)),
          NULL },
        { LUM_ANIMATOR,
          LUM_BUILTIN(lum_animator, LUM_KIND_COMPONENT, NULL, LUM_FIELD_STRUCT(lum_animator, clip, CLIP),
                      LUM_FIELD_STRUCT(lum_animator, fading, CLIP), LUM_FIELD(lum_animator, fade),
                      LUM_FIELD(lum_animator, fade_left), LUM_FIELD(lum_animator, reserved)),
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
                      LUM_FIELD(lum_animation_event, mark), LUM_FIELD(lum_animation_event, reserved)),
          NULL },
    };
    if (lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins)) != LUM_OK)
        return lum_error_status();
    lum_defaults_attach(world, LUM_ANIMATOR, resolve_animators);
    lum_defaults_attach(world, LUM_FLIPBOOK, resolve_flipbooks);
    lum_defaults_attach(world, LUM_ATTACHMENT, resolve_attachments);
    return LUM_OK;
}

static lum_status create(void *no_state, lum_engine *engine)
{
    (void)no_state;
    lum_world *world = engine->world;
    lum_assets *assets = lum_subsystem_state(engine, &lum_assets_subsystem);
    const lum_stage stage = LUM_STAGE_ANIMATION;
    if (declare_types(world) != LUM_OK ||
        lum_system_add(world,
                       LUM_SYSTEM(.name = "lum_animators", .run = lum_animators_run, .data = assets, .stage = stage,
                                  .reads = { LUM_MODEL }, .writes = { LUM_ANIMATOR, LUM_ANIMATION_EVENT })) != LUM_OK ||
        lum_system_add(world, LUM_SYSTEM(.name = "lum_flipbooks", .run = lum_flipbooks_run, .stage = stage,
                                         .writes = { LUM_FLIPBOOK, LUM_SPRITE, LUM_ANIMATION_EVENT })) != LUM_OK)
        return lum_error_status();
    return lum_system_add(world, LUM_SYSTEM(.name = "lum_attachments", .run = lum_attachments_run, .data = assets,
                                            .stage = stage, .batch_size = 32, .reads = { LUM_ATTACHMENT, LUM_FAMILY },
                                            .writes = { LUM_TRANSFORM }, .reads_others = { LUM_MODEL, LUM_ANIMATOR }));
}

const lum_subsystem lum_animation_subsystem = { .name = "animation", .create = create };
