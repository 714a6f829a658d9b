/* Extracts root motion.
 *
 * At each time of a clip the model has a frame, M(t): where it would have to be for the bone to stay as it is at time
 * 0, in the degrees of freedom that are extracted. The pose gets the inverse of M(t), and the motion between two times
 * is inverse(M(t0)) * M(duration)^laps * M(t1). The motions of clips are then blended as their poses are. */
#include "animation/root_bone.h"

#include "animation/names.h"
#include "animation/skeleton.h"
#include "animation/track.h"
#include "base/compiler.h"

static const lum_vec3 up = { 0, 1, 0 };

/* Either may be NULL. */
typedef struct root_tracks {
    const lum_track_data *position, *rotation;
} root_tracks;

static uint32_t default_root(const lum_model_data *model)
{
    uint32_t root = LUM_NO_INDEX;
    for (uint32_t i = 0; model->skin_count && i < model->skins[0].joint_count; i++)
        root = LUM_MIN(root, model->skins[0].joints[i].node);
    for (uint32_t i = 0; !model->skin_count && model->animation_count && i < model->animations->track_count; i++)
        root = LUM_MIN(root, model->animations->tracks[i].node);
    return root;
}

lum_root_bone lum_root_bone_of(const lum_model_data *model, const lum_root_motion *settings)
{
    lum_root_bone root = { model, LUM_NO_INDEX, .flags = settings ? settings->flags : 0 };
    if (settings)
        root.node = *settings->bone ? lum_node_find(model, settings->bone) : default_root(model);
    if (root.node != LUM_NO_INDEX)
        root.parent = lum_skeleton_place(model, NULL, model->nodes[root.node].parent);
    return root;
}

/* Returns whether the clip moves the bone. */
static bool find_tracks(const lum_root_bone *root, const lum_animation_data *clip, root_tracks *tracks)
{
    *tracks = (root_tracks){ 0 };
    for (uint32_t i = 0; clip && root->node != LUM_NO_INDEX && i < clip->track_count; i++) {
        const lum_track_data *track = &clip->tracks[i];
        if (track->node == root->node && track->target == LUM_TRACK_POSITION)
            tracks->position = track;
        if (track->node == root->node && track->target == LUM_TRACK_ROTATION)
            tracks->rotation = track;
    }
    return tracks->position || tracks->rotation;
}

static lum_transform bone_at(const lum_root_bone *root, root_tracks tracks, float time)
{
    lum_transform local = root->model->nodes[root->node].transform;
    if (tracks.position)
        lum_track_sample(tracks.position, time, &local);
    if (tracks.rotation)
        lum_track_sample(tracks.rotation, time, &local);
    return lum_transform_combine(&root->parent, &local);
}

static lum_transform frame_at(const lum_root_bone *root, root_tracks tracks, float time)
{
    const lum_transform first = bone_at(root, tracks, 0), now = bone_at(root, tracks, time);
    const lum_quat turn = lum_quat_multiply(now.rotation, lum_quat_inverse(first.rotation));
    lum_transform frame = LUM_TRANSFORM_IDENTITY;
    if (root->flags & LUM_ROOT_MOTION_TURN)
        frame.rotation = lum_quat_normalize((lum_quat){ 0, turn.y, 0, turn.w });
    frame.position = lum_vec3_subtract(now.position, lum_quat_rotate(frame.rotation, first.position));
    if (!(root->flags & LUM_ROOT_MOTION_VERTICAL))
        frame.position.y = 0;
    return frame;
}

static lum_transform inverse_of(const lum_transform *frame)
{
    lum_transform inverse = lum_transform_at(lum_point_within(frame, lum_vec3_make(0, 0, 0)));
    inverse.rotation = lum_quat_inverse(frame->rotation);
    return inverse;
}

void lum_root_bone_hold(const lum_root_bone *root, lum_clip_moment moment, lum_transform *locals)
{
    root_tracks tracks;
    if (!find_tracks(root, moment.clip, &tracks))
        return;
    lum_transform *local = &locals[root->node];
    const lum_transform frame = frame_at(root, tracks, moment.time);
    const lum_transform place = lum_transform_combine(&root->parent, local);
    local->position = lum_point_within(&root->parent, lum_point_within(&frame, place.position));
    local->rotation = lum_quat_within(root->parent.rotation, lum_quat_within(frame.rotation, place.rotation));
}

/* By squaring. */
static lum_transform repeat(lum_transform lap, float count)
{
    lum_transform all = LUM_TRANSFORM_IDENTITY;
    lap = count < 0 ? inverse_of(&lap) : lap;
    for (uint32_t left = (uint32_t)lum_clamp(fabsf(count), 0, 1e9f); left; left /= 2) {
        all = left % 2 ? lum_transform_combine(&all, &lap) : all;
        lap = lum_transform_combine(&lap, &lap);
        lap.rotation = lum_quat_normalize(lap.rotation);
    }
    return all;
}

/* A time that is before the start or past the end only by rounding, as in a clip that does not loop, is no lap. */
static lum_motion clip_motion(const lum_root_bone *root, lum_clip_moment moment, lum_motion beneath)
{
    root_tracks tracks;
    if (!find_tracks(root, moment.clip, &tracks))
        return beneath;
    const float duration = moment.clip->duration, before = moment.time - moment.advance;
    const bool wraps = duration > 0 && fabsf(before - duration / 2) > duration * 0.500001f;
    const float laps = wraps ? -floorf(before / duration) : 0;
    const lum_transform start = frame_at(root, tracks, before + laps * duration),
                        end = frame_at(root, tracks, moment.time);
    lum_transform way = inverse_of(&start);
    if (wraps) {
        const lum_transform whole = repeat(frame_at(root, tracks, duration), laps);
        way = lum_transform_combine(&way, &whole);
    }
    way = lum_transform_combine(&way, &end);
    return moment.advance == 0 ? (lum_motion){ 0 } : (lum_motion){ way.position, lum_quat_twist(way.rotation, up) };
}

static lum_motion mix(lum_motion from, lum_motion to, float share)
{
    return (lum_motion){ lum_vec3_lerp(from.translation, to.translation, share), lum_lerp(from.turn, to.turn, share) };
}

static lum_motion blend_motion(const lum_root_bone *root, const lum_blend_moment *blend, lum_motion beneath)
{
    return mix(clip_motion(root, blend->clips[0], beneath), clip_motion(root, blend->clips[1], beneath), blend->share);
}

lum_motion lum_root_bone_motion(const lum_root_bone *root, const lum_pose_inputs *inputs)
{
    lum_playback playbacks[1 + LUM_MAX_LAYERS];
    lum_motion motion = { 0 };
    const uint32_t count = lum_playbacks_of(inputs, root->model, playbacks);
    for (const lum_playback *layer = playbacks; layer < playbacks + count; layer++) {
        if (!lum_playback_moves(layer, root->model, root->node))
            continue;
        const lum_motion current = blend_motion(root, &layer->current, motion);
        const lum_motion fading = blend_motion(root, &layer->fading, motion);
        motion = mix(motion, mix(current, fading, layer->fading_weight), layer->weight);
    }
    return motion;
}
