/* Converts a glTF's animations: each channel becomes a track. */
#include "drivers/model/geometry.h"
#include "drivers/model/gltf.h"

enum {
    WEIGHTS = LUM_TRACK_SCALE + 1 /* the path after those of a transform */
};

/* A sampler's keys. A value has `width` floats. */
typedef struct keys {
    uint32_t count, width;
    lum_interpolation interpolation;
    float *times, *values, *tangents;
} keys;

typedef struct clip {
    lum_animation_data *animation;
    const json_t *samplers;
    lum_track_data *tracks;
    lum_weight_track_data *weight_tracks;
} clip;

static lum_interpolation interpolation_of(const json_t *sampler)
{
    static const char *const names[] = { "LINEAR", "STEP", "CUBICSPLINE" };
    const size_t choice = lum_json_choice(sampler, "interpolation", names, LUM_COUNT_OF(names));
    return choice < LUM_COUNT_OF(names) ? (lum_interpolation)choice : LUM_INTERPOLATION_LINEAR;
}

/* A spline has a tangent before each value and one after it. This leaves the values alone in their array. */
static bool split_tangents(lum_model_decoder *decoder, keys *read)
{
    const size_t width = read->width, size = width * sizeof(float);
    if (!(read->tangents = lum_decoder_keep(decoder, read->count, 2 * size)))
        return false;
    for (size_t i = 0; i < read->count; i++) {
        const float *triple = read->values + 3 * i * width;
        memcpy(read->tangents + 2 * i * width, triple, size);
        memcpy(read->tangents + (2 * i + 1) * width, triple + 2 * width, size);
        memcpy(read->values + i * width, triple + width, size);
    }
    return true;
}

/* A key that is not later than the one before replaces its value. */
static void make_times_rise(keys *read)
{
    const size_t width = read->width, size = width * sizeof(float);
    size_t kept = 0;
    for (size_t i = 0; i < read->count; i++) {
        const float time = lum_max(read->times[i], 0);
        if (!kept || time > read->times[kept - 1])
            read->times[kept++] = time;
        if (kept - 1 == i)
            continue;
        memcpy(read->values + (kept - 1) * width, read->values + i * width, size);
        if (read->tangents)
            memcpy(read->tangents + 2 * (kept - 1) * width, read->tangents + 2 * i * width, 2 * size);
    }
    read->count = (uint32_t)kept;
}

/* A value is one element of the output, but for weights, which take one each. With no keys the count is 0. */
static bool read_keys(lum_gltf *gltf, const json_t *sampler, size_t path, keys *read)
{
    const uint32_t components = path == WEIGHTS ? 1 : path == LUM_TRACK_ROTATION ? 4 : 3;
    lum_accessor input, output;
    if (!lum_accessor_open(gltf, lum_json_index(sampler, "input"), 1, &input) ||
        !lum_accessor_open(gltf, lum_json_index(sampler, "output"), components, &output))
        return false;
    read->interpolation = interpolation_of(sampler);
    const bool is_cubic = read->interpolation == LUM_INTERPOLATION_CUBIC;
    const uint64_t elements = (uint64_t)input.count * (is_cubic ? 3 : 1) * (path == WEIGHTS ? read->width : 1);
    if (!input.bytes || output.count < elements)
        return LUM_DAMAGED(gltf, "an animation has a channel with no times, or too few values");
    if (path == WEIGHTS && !lum_gltf_count_weights(gltf, elements))
        return false;
    output.width = components;
    output.normalized |= path == WEIGHTS || path == LUM_TRACK_ROTATION;
    read->count = input.count;
    if (!(read->times = lum_accessor_keep(gltf, &input, (lum_selection){ .count = input.count }, 1)) ||
        !(read->values = lum_accessor_keep(gltf, &output, (lum_selection){ .count = (uint32_t)elements },
                                           path == WEIGHTS ? 1 : 4)) ||
        (is_cubic && !split_tangents(gltf->decoder, read)))
        return false;
    make_times_rise(read);
    return true;
}

static void add_track(const clip *work, uint32_t node, lum_track_target target, const keys *read)
{
    lum_vec4 *values = (void *)read->values;
    for (uint32_t i = 0; target == LUM_TRACK_ROTATION && i < read->count; i++) {
        const lum_quat q = lum_unit_quat((lum_quat){ values[i].x, values[i].y, values[i].z, values[i].w });
        values[i] = (lum_vec4){ q.x, q.y, q.z, q.w };
    }
    work->tracks[work->animation->track_count++] = (lum_track_data){ .times = read->times,
                                                                     .values = values,
                                                                     .key_count = read->count,
                                                                     .node = node,
                                                                     .target = target,
                                                                     .interpolation = read->interpolation,
                                                                     .tangents = (void *)read->tangents };
}

static void add_weight_track(const clip *work, uint32_t node, const keys *read)
{
    work->weight_tracks[work->animation->weight_track_count++] =
        (lum_weight_track_data){ read->times, read->values, read->tangents,
                                 read->count, node,         .interpolation = read->interpolation };
}

/* One with no node, with a node outside the scene, or with the path of an extension is ignored. */
static bool read_channel(lum_gltf *gltf, const json_t *channel, const clip *work)
{
    static const char *const paths[] = { "translation", "rotation", "scale", "weights" };
    const json_t *target = json_object_get(channel, "target");
    const size_t path = lum_json_choice(target, "path", paths, LUM_COUNT_OF(paths));
    const uint32_t origin = lum_json_index(target, "node");
    const uint32_t node = origin < lum_gltf_count(gltf, "nodes") ? gltf->nodes[origin] : LUM_NO_INDEX;
    if (path == LUM_COUNT_OF(paths) || node == LUM_NO_INDEX)
        return true;
    keys read = { .width = path == WEIGHTS ? gltf->model_nodes[node].weight_count : 4 };
    if (read.width && !read_keys(gltf, json_array_get(work->samplers, lum_json_index(channel, "sampler")), path, &read))
        return path == WEIGHTS && lum_decoder_forgive(gltf->decoder);
    if (!read.count)
        return true;
    if (path == WEIGHTS)
        add_weight_track(work, node, &read);
    else
        add_track(work, node, (lum_track_target)path, &read);
    work->animation->duration = lum_max(work->animation->duration, read.times[read.count - 1]);
    return true;
}

static bool read_animation(lum_gltf *gltf, const json_t *json, lum_animation_data *animation)
{
    const json_t *channels = json_object_get(json, "channels");
    const size_t count = json_array_size(channels), morphs = gltf->decoder->model->weight_count ? count : 0;
    clip work = { .animation = animation, .samplers = json_object_get(json, "samplers") };
    bool is_read = (animation->name = lum_json_keep_name(gltf->decoder, json)) &&
                   (animation->tracks = work.tracks = lum_decoder_keep(gltf->decoder, count, sizeof *work.tracks)) &&
                   (animation->weight_tracks = work.weight_tracks =
                        lum_decoder_keep(gltf->decoder, morphs, sizeof *work.weight_tracks));
    for (size_t i = 0; is_read && i < count; i++)
        is_read = read_channel(gltf, json_array_get(channels, i), &work);
    return is_read;
}

bool lum_gltf_read_animations(lum_gltf *gltf)
{
    lum_model_data *model = gltf->decoder->model;
    model->animation_count = (uint32_t)lum_gltf_count(gltf, "animations");
    lum_animation_data *animations = lum_decoder_keep(gltf->decoder, model->animation_count, sizeof *animations);
    model->animations = animations;
    for (uint32_t i = 0; animations && i < model->animation_count; i++)
        if (!read_animation(gltf, lum_gltf_item(gltf, "animations", i), &animations[i]))
            return false;
    return animations;
}
