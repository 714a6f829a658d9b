/* Converts animations. assimp has the keys, but forgets how to go between them and adds tracks of its own, so the list
 * of tracks comes from the glTF. */
#include "drivers/assimp/decode_context.h"

#include <string.h>

static uint32_t key_count(const struct aiNodeAnim *source, lum_track_target target)
{
    return target == LUM_TRACK_ROTATION   ? source->mNumRotationKeys
           : target == LUM_TRACK_POSITION ? source->mNumPositionKeys
                                          : source->mNumScalingKeys;
}

/* Returns its time in assimp's ticks. */
static double take_key(const struct aiNodeAnim *source, lum_track_target target, uint32_t index, lum_vec4 *value)
{
    if (target == LUM_TRACK_ROTATION) {
        const lum_quat q = lum_quat_from(source->mRotationKeys[index].mValue);
        *value = (lum_vec4){ q.x, q.y, q.z, q.w };
        return source->mRotationKeys[index].mTime;
    }
    const struct aiVectorKey *key =
        &(target == LUM_TRACK_POSITION ? source->mPositionKeys : source->mScalingKeys)[index];
    const lum_vec3 v = lum_vec3_from(key->mValue);
    *value = (lum_vec4){ v.x, v.y, v.z, 0 };
    return key->mTime;
}

/* A key that is not later than the one before replaces it. */
static bool take_keys(lum_model_decoder *decoder, lum_track_data *track, const struct aiNodeAnim *source,
                      double tick_rate)
{
    const uint32_t count = key_count(source, track->target);
    float *times = lum_decoder_keep(decoder, count, sizeof *times);
    lum_vec4 *values = lum_decoder_keep(decoder, count, sizeof *values);
    track->times = times;
    track->values = values;
    for (uint32_t i = 0; times && values && i < count; i++) {
        lum_vec4 value;
        const float time = lum_max(lum_finite((float)(take_key(source, track->target, i, &value) / tick_rate), 0), 0);
        if (!track->key_count || time > times[track->key_count - 1])
            times[track->key_count++] = time;
        values[track->key_count - 1] = value;
    }
    return times && values;
}

/* `by_node` has the source's keys for each node of the glTF. A channel's node may lie outside the scene. */
static bool take_tracks(lum_model_decoder *decoder, lum_animation_data *animation, const json_t *json,
                        const struct aiNodeAnim *const *by_node, double tick_rate)
{
    static const char *const paths[] = { "translation", "rotation", "scale" };
    const json_t *channels = json_object_get(json, "channels"), *samplers = json_object_get(json, "samplers");
    lum_track_data *tracks = lum_decoder_keep(decoder, json_array_size(channels), sizeof *tracks);
    animation->tracks = tracks;
    for (size_t i = 0; tracks && i < json_array_size(channels); i++) {
        const json_t *channel = json_array_get(channels, i), *target = json_object_get(channel, "target");
        const json_t *sampler = json_array_get(samplers, lum_json_index(json_object_get(channel, "sampler")));
        const size_t node = lum_json_index(json_object_get(target, "node"));
        lum_track_target part = 0;
        while (part < LUM_COUNT_OF(paths) && strcmp(lum_json_text(target, "path"), paths[part]) != 0)
            part++;
        if (part == LUM_COUNT_OF(paths) || node >= json_array_size(decoder->node_names) || !by_node[node] ||
            decoder->node_places[node] == LUM_NO_INDEX || !key_count(by_node[node], part))
            continue;

        lum_track_data *track = &tracks[animation->track_count++];
        *track = (lum_track_data){ .node = decoder->node_places[node], .target = part };
        if (strcmp(lum_json_text(sampler, "interpolation"), "STEP") == 0)
            track->interpolation = LUM_INTERPOLATION_STEP;
        if (!take_keys(decoder, track, by_node[node], tick_rate))
            return false;
        animation->duration = lum_max(animation->duration, track->times[track->key_count - 1]);
    }
    return tracks;
}

static void index_channels(const lum_model_decoder *decoder, const struct aiAnimation *source,
                           const struct aiNodeAnim **by_node, bool clear)
{
    for (uint32_t i = 0; i < source->mNumChannels; i++) {
        const uint32_t node = lum_gltf_node_named(decoder, &source->mChannels[i]->mNodeName);
        if (node != LUM_NO_INDEX)
            by_node[node] = clear ? NULL : source->mChannels[i];
    }
}

bool lum_convert_animations(lum_model_decoder *decoder)
{
    const json_t *list = json_object_get(decoder->gltf, "animations");
    const uint32_t count = (uint32_t)LUM_MIN(json_array_size(list), decoder->scene->mNumAnimations);
    lum_animation_data *animations = lum_decoder_keep(decoder, count, sizeof *animations);
    const struct aiNodeAnim **by_node =
        lum_decoder_allocate(decoder, json_array_size(decoder->node_names), sizeof *by_node);
    decoder->model->animations = animations;
    decoder->model->animation_count = count;
    bool taken = animations && by_node;
    for (uint32_t i = 0; taken && i < count; i++) {
        const struct aiAnimation *source = decoder->scene->mAnimations[i];
        const json_t *json = json_array_get(list, i);
        index_channels(decoder, source, by_node, false);
        taken = (animations[i].name = lum_decoder_keep_text(decoder, lum_json_text(json, "name"))) &&
                take_tracks(decoder, &animations[i], json, by_node, source->mTicksPerSecond) &&
                lum_decoder_proceeds(decoder);
        index_channels(decoder, source, by_node, true);
    }
    decoder->host->release(by_node);
    return taken;
}
