/* Welds vertices with a hash table, and smooths normals. */
#include "drivers/model/weld.h"

#include "drivers/model/geometry.h"

#include <string.h>

enum {
    MAX_NEIGHBOURS = 128 /* where more triangles meet, an even sample of them counts */
};

static const float cosine_of_sharpest_smooth_edge = 0.49999f;

static size_t hash_of(const char *record, size_t width)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < width; i++) {
        uint32_t word;
        memcpy(&word, record + i * sizeof word, sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return (size_t)(hash * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

bool lum_weld(lum_model_decoder *decoder, const void *records, uint32_t count, size_t width, uint32_t *kinds,
              uint32_t *kind_count)
{
    const size_t size = width * sizeof(uint32_t), slot_count = (size_t)count + count / 2 + 1;
    uint32_t *slots = lum_decoder_allocate(decoder, slot_count, sizeof *slots); /* a record's index plus one */
    bool going = slots;
    *kind_count = 0;
    for (uint32_t i = 0; going && i < count; going = lum_decoder_proceeds_at(decoder, i++)) {
        const char *record = (const char *)records + i * size;
        size_t at = hash_of(record, width) % slot_count;
        while (slots[at] && memcmp((const char *)records + (slots[at] - 1) * size, record, size) != 0)
            at = (at + 1) % slot_count;
        kinds[i] = slots[at] ? kinds[slots[at] - 1] : (*kind_count)++;
        slots[at] = slots[at] ? slots[at] : i + 1;
    }
    decoder->host->release(slots);
    return going;
}

/* The triangles around each welded position. */
typedef struct adjacency {
    uint32_t *kinds;  /* for each corner */
    uint32_t *starts; /* for each kind, among `faces`, and then their end */
    lum_vec3 *faces;  /* normals */
} adjacency;

static lum_vec3 face_normal(const lum_vec3 *positions, size_t corner)
{
    const lum_vec3 *first = positions + corner - corner % 3;
    return lum_unit_or(lum_triangle_normal(first[0], first[1], first[2]), (lum_vec3){ 0, 0, 0 });
}

/* A counting sort of the corners by their kind. */
static bool find_adjacency(lum_model_decoder *decoder, const lum_vec3 *positions, uint32_t count, adjacency *around)
{
    uint32_t kind_count;
    if (!(around->kinds = lum_decoder_allocate(decoder, count, sizeof *around->kinds)) ||
        !lum_weld(decoder, positions, count, 3, around->kinds, &kind_count) ||
        !(around->starts = lum_decoder_allocate(decoder, (size_t)kind_count + 2, sizeof *around->starts)) ||
        !(around->faces = lum_decoder_allocate(decoder, count, sizeof *around->faces)))
        return false;
    for (uint32_t i = 0; i < count; i++)
        around->starts[around->kinds[i] + 2]++;
    for (uint32_t i = 0; i < kind_count; i++)
        around->starts[i + 2] += around->starts[i + 1];
    for (uint32_t i = 0; i < count; i++) {
        around->faces[around->starts[around->kinds[i] + 1]++] = face_normal(positions, i);
        if (!lum_decoder_proceeds_at(decoder, i))
            return false;
    }
    return true;
}

static lum_vec3 smooth(lum_vec3 own, const lum_vec3 *others, uint32_t count)
{
    lum_vec3 sum = { 0, 0, 0 };
    for (uint32_t i = 0; i < count; i += 1 + count / MAX_NEIGHBOURS)
        if (lum_vec3_dot(own, others[i]) >= cosine_of_sharpest_smooth_edge)
            sum = lum_vec3_add(sum, others[i]);
    return lum_unit_or(sum, lum_unit_normal(own));
}

bool lum_smooth_normals(lum_model_decoder *decoder, const lum_vec3 *positions, uint32_t count, lum_vec3 *normals)
{
    adjacency around = { 0 };
    bool going = find_adjacency(decoder, positions, count, &around);
    for (uint32_t i = 0; going && i < count; going = lum_decoder_proceeds_at(decoder, i++)) {
        const uint32_t *range = &around.starts[around.kinds[i]];
        normals[i] = smooth(face_normal(positions, i), around.faces + range[0], range[1] - range[0]);
    }
    decoder->host->release(around.kinds);
    decoder->host->release(around.starts);
    decoder->host->release(around.faces);
    return going;
}
