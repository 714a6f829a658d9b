/* Convolves a panorama with the GGX lobe of each roughness, in a task.
 *
 * Every texel within the lobe counts, so a sun of a few texels leaves none of the speckles that sampling would. That is
 * affordable because a rougher lobe needs a smaller image, and because the weights are the same all along a row. With
 * a roughness of 1 the lobe is the cosine, which gives the irradiance. */
#include "render/sky_map.h"

#include "base/memory.h"

#include <lumina/log.h>
#include <lumina/parallel.h>

#include <stdlib.h>

enum {
    WIDTH = 1024, /* of the first level; each is half as high */
    LEVELS = 7,
    FIRST_BLURRED = 2,
    COARSEST_SOURCE = 4, /* the level that the smaller ones are convolved from, and the size of the irradiance */
    IRRADIANCE = LEVELS, /* among the results */
};

static const char what[] = "a sky";
static const float least_weight = 1e-3f; /* of the lobe's peak */

typedef struct sky_task {
    lum_render_task base;
    const lum_gpu_resources *library;
    lum_asset_version *version; /* pinned */
    lum_lanes *sources[COARSEST_SOURCE + 1];
    uint32_t *results[LEVELS + 1];
    lum_gpu_image *reflections, *irradiance;
    bool is_uploaded;
} sky_task;

/* Of one result, or one source. */
typedef struct row_loop {
    const sky_task *task;
    uint32_t index;
} row_loop;

static uint32_t width_of(uint32_t index)
{
    return WIDTH >> (index == IRRADIANCE ? COARSEST_SOURCE : index);
}

static size_t texel_count_of(uint32_t index)
{
    return (size_t)width_of(index) * width_of(index) / 2;
}

static lum_status resample(void *data, size_t begin, size_t end)
{
    const sky_task *task = ((const row_loop *)data)->task;
    const lum_image_data *image = task->version->image;
    for (size_t y = begin; y < end; y++) {
        const size_t top = y * image->height / (WIDTH / 2),
                     bottom = LUM_MAX((y + 1) * image->height / (WIDTH / 2), top + 1);
        for (size_t x = 0; x < WIDTH; x++) {
            const size_t left = x * image->width / WIDTH, right = LUM_MAX((x + 1) * image->width / WIDTH, left + 1);
            lum_lanes sum = { 0 };
            for (size_t row = top; row < bottom; row++)
                for (size_t column = left; column < right; column++)
                    sum += lum_pixel_light(image, row * image->width + column);
            task->sources[0][y * WIDTH + x] = sum / (float)((bottom - top) * (right - left));
        }
    }
    return LUM_OK;
}

static void halve(const lum_lanes *from, lum_lanes *to, size_t width)
{
    for (size_t y = 0; y < width / 2; y++) {
        for (size_t x = 0; x < width; x++) {
            const lum_lanes *above = from + 4 * y * width + 2 * x, *below = above + 2 * width;
            *to++ = (above[0] + above[1] + below[0] + below[1]) / 4;
        }
    }
}

/* For light that comes at that cosine from the mirror direction, where the surface faces the viewer. */
static float lobe_at(float cosine, float roughness)
{
    const float square = roughness * roughness * roughness * roughness;
    const float spread = square / (1 + (1 + cosine) / 2 * (square - 1));
    return fmaxf(spread * spread - least_weight, 0) * fmaxf(cosine, 0);
}

static void convolve_row(const sky_task *task, uint32_t index, size_t y)
{
    const uint32_t level = LUM_MIN(index, COARSEST_SOURCE), width = width_of(index), source_width = width_of(level);
    const uint32_t step = source_width / width;
    const float roughness = fminf(0.2f * (float)(index - 1), 1), texel_angle = 2 * LUM_PI / (float)source_width;
    const float polar = ((float)y + 0.5f) * (float)step * texel_angle;
    float turns[WIDTH >> FIRST_BLURRED], total = 0;
    lum_lanes sums[WIDTH >> FIRST_BLURRED] = { { 0 } };
    for (uint32_t shift = 0; shift < source_width; shift++)
        turns[shift] = cosf(((float)shift - (float)(step - 1) / 2) * texel_angle) * sinf(polar);
    for (uint32_t row = 0; row < source_width / 2; row++) {
        const float sine = sinf(((float)row + 0.5f) * texel_angle),
                    rise = cosf(((float)row + 0.5f) * texel_angle) * cosf(polar);
        const lum_lanes *source = task->sources[level] + (size_t)row * source_width;
        for (uint32_t shift = 0; shift < source_width && lobe_at(sine * sinf(polar) + rise, roughness) > 0; shift++) {
            const float weight = lobe_at(turns[shift] * sine + rise, roughness) * sine;
            for (uint32_t x = 0; weight > 0 && x < width; x++)
                sums[x] += source[(x * step + shift) & (source_width - 1)] * weight;
            total += weight;
        }
    }
    for (uint32_t x = 0; x < width; x++)
        task->results[index][y * width + x] = lum_shared_exponent_from(sums[x] / total);
}

static lum_status fill_result(void *data, size_t begin, size_t end)
{
    const row_loop *loop = data;
    const size_t width = width_of(loop->index);
    for (size_t y = begin; loop->index >= FIRST_BLURRED && y < end; y++)
        convolve_row(loop->task, loop->index, y);
    for (size_t i = begin * width; loop->index < FIRST_BLURRED && i < end * width; i++)
        loop->task->results[loop->index][i] = lum_shared_exponent_from(loop->task->sources[loop->index][i]);
    return LUM_OK;
}

static lum_status for_each_row(const sky_task *task, uint32_t index, lum_status (*run)(void *, size_t, size_t))
{
    return lum_parallel_for(task->library->jobs->scheduler, LUM_FOR(.name = "filter sky", .count = width_of(index) / 2,
                                                                    .run = run, .data = &(row_loop){ task, index }));
}

static lum_status filter(lum_render_task *base)
{
    sky_task *task = LUM_CONTAINER_OF(base, sky_task, base);
    for (uint32_t i = 0; i <= COARSEST_SOURCE; i++) {
        if (!(task->sources[i] = lum_allocate(texel_count_of(i), sizeof(lum_lanes), what)) ||
            (!i && for_each_row(task, i, resample) != LUM_OK))
            return lum_error_status();
        if (i)
            halve(task->sources[i - 1], task->sources[i], width_of(i));
    }
    for (uint32_t i = 0; i <= IRRADIANCE; i++)
        if (!(task->results[i] = lum_allocate(texel_count_of(i), sizeof(uint32_t), what)) ||
            for_each_row(task, i, fill_result) != LUM_OK)
            return lum_error_status();
    return LUM_OK;
}

static void free_texels(sky_task *task)
{
    for (size_t i = 0; i < LUM_COUNT_OF(task->sources); i++)
        free(task->sources[i]);
    for (size_t i = 0; i < LUM_COUNT_OF(task->results); i++)
        free(task->results[i]);
}

static void destroy(lum_render_task *base)
{
    sky_task *task = LUM_CONTAINER_OF(base, sky_task, base);
    if (!task->is_uploaded)
        free_texels(task);
    task->library->driver->destroy_image(task->library->gpu, task->reflections);
    task->library->driver->destroy_image(task->library->gpu, task->irradiance);
    lum_version_unpin(task->version);
    free(task);
}

/* Returns NULL after lum_fail. */
static lum_gpu_image *upload(const sky_task *task, uint32_t first, uint32_t count)
{
    const lum_gpu_driver *driver = task->library->driver;
    lum_gpu *gpu = task->library->gpu;
    lum_gpu_image *image = driver->make_image(
        gpu, &(lum_gpu_image){ width_of(first), width_of(first) / 2, count, .format = LUM_GPU_SHARED_EXPONENT });
    for (uint32_t level = 0; image && level < count; level++) {
        const lum_gpu_span texels = driver->reserve(gpu, texel_count_of(first + level) * sizeof(uint32_t));
        if (!texels.buffer) {
            driver->destroy_image(gpu, image);
            return NULL;
        }
        memcpy(lum_gpu_span_memory(texels), task->results[first + level], texels.size);
        driver->write_image(gpu, image, level, 0, width_of(first + level) / 2, texels);
    }
    return image;
}

static void take_results(sky_task *task)
{
    if (lum_error_raise(&task->base.outcome) != LUM_OK || !(task->reflections = upload(task, 0, LEVELS)) ||
        !(task->irradiance = upload(task, IRRADIANCE, 1)))
        LUM_LOG_WARNING("render", "cannot make a sky of \"%s\": %s", lum_version_name(task->version),
                        lum_error_message());
    free_texels(task);
    task->is_uploaded = true;
}

bool lum_sky_map_find(lum_gpu_resources *library, lum_asset image, lum_sky_map *map)
{
    lum_source *source = lum_gpu_resources_find(library, image.id);
    if (!source->image || !source->version) {
        lum_source_complain(source, "an image");
        return false;
    }
    sky_task *task =
        source->sky_map ? LUM_CONTAINER_OF(source->sky_map, sky_task, base) : lum_allocate(1, sizeof *task, what);
    if (task && !source->sky_map) {
        *task = (sky_task){ { filter, .destroy = destroy }, library, .version = source->version };
        lum_version_pin(task->version);
        lum_render_task_start(library->jobs, source->sky_map = &task->base, "filter sky", 0);
    }
    library->awaits_task |= task && task->base.is_running;
    if (!task || task->base.is_running)
        return false;
    if (!task->is_uploaded)
        take_results(task);
    *map = (lum_sky_map){ lum_gpu_resources_texture(library, image.id, (lum_texture_use){ .kind = LUM_USE_AS_COLOR }),
                          task->reflections, task->irradiance };
    return map->background && map->irradiance;
}
