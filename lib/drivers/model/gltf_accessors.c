/* Checks a glTF's accessors, makes the sparse ones dense, and converts their elements. Nothing need be aligned. */
#include "drivers/model/gltf.h"

#include "drivers/bytes.h"

enum {
    MAX_ELEMENTS = 1 << 25, /* of one accessor */
    BATCH = 16384,          /* elements, between which other jobs may run */
};

typedef int32_t int32x4 __attribute__((vector_size(16)));

size_t lum_gltf_type_size(uint64_t type)
{
    static const uint8_t sizes[] = { 1, 1, 2, 2, 4, 4, 4 };
    return type >= LUM_GLTF_INT8 && type <= LUM_GLTF_FLOAT ? sizes[type - LUM_GLTF_INT8] : 0;
}

/* Nothing in glTF or in these extensions uses a MAT2 or a MAT3. */
static uint32_t width_of(const json_t *accessor)
{
    static const char *const types[] = { "SCALAR", "VEC2", "VEC3", "VEC4", "MAT4" };
    static const uint32_t widths[] = { 1, 2, 3, 4, 16, 0 };
    return widths[lum_json_choice(accessor, "type", types, LUM_COUNT_OF(types))];
}

static size_t element_size(const lum_accessor *accessor)
{
    return accessor->width * lum_gltf_type_size(accessor->type);
}

/* Points the accessor, which has its count and type, at the buffer view that `user` names. It stays absent unless all
 * of its elements are there. */
static bool locate(lum_gltf *gltf, const json_t *user, lum_accessor *accessor)
{
    const uint32_t view = lum_json_index(user, "bufferView");
    const uint64_t offset = lum_json_size(user, "byteOffset"), size = element_size(accessor);
    lum_slice bytes;
    if (view == LUM_NO_INDEX || !size)
        return true;
    if (!lum_gltf_view(gltf, view, &bytes))
        return false;
    accessor->stride = LUM_MAX(lum_json_size(lum_gltf_item(gltf, "bufferViews", view), "byteStride"), size);
    if (offset + (accessor->count ? (accessor->count - 1) * accessor->stride + size : 0) <= bytes.size)
        accessor->bytes = bytes.bytes + offset;
    return true;
}

static uint32_t unsigned_at(const char *bytes, size_t size)
{
    const uint8_t *at = (const uint8_t *)bytes;
    return size == 4 ? little32(at) : size == 2 ? little16(at) : *at;
}

static bool make_dense(lum_gltf *gltf, uint32_t index, const json_t *sparse, const lum_accessor *base)
{
    const json_t *places_json = json_object_get(sparse, "indices");
    const uint32_t count = (uint32_t)LUM_MIN(lum_json_size(sparse, "count"), MAX_ELEMENTS + 1);
    const uint64_t type = LUM_MIN(lum_json_size(places_json, "componentType"), UINT16_MAX);
    lum_accessor places = { .count = count, .width = 1, .type = (lum_gltf_type)type };
    lum_accessor values = { .count = count, .width = base->width, .type = base->type };
    if (!locate(gltf, places_json, &places) || !locate(gltf, json_object_get(sparse, "values"), &values))
        return false;
    if (count > base->count || (count && (!places.bytes || !values.bytes)))
        return LUM_DAMAGED(gltf, "sparse accessor %u lacks some of its indices or values", index);
    const size_t size = element_size(base);
    char *dense = lum_gltf_unpack_room(gltf, base->count * size);
    if (!dense)
        return false;
    for (size_t i = 0; base->stride && i < base->count; i++)
        memcpy(dense + i * size, base->bytes + i * base->stride, size);
    for (size_t i = 0; i < count; i++) {
        const uint32_t place = unsigned_at(places.bytes + i * places.stride, element_size(&places));
        if (place >= base->count)
            return LUM_DAMAGED(gltf, "sparse accessor %u has the index %u, past its end", index, place);
        memcpy(dense + place * size, values.bytes + i * values.stride, size);
    }
    gltf->accessors[index] = dense;
    return true;
}

/* One with no buffer view is all zeros. */
static bool find_elements(lum_gltf *gltf, uint32_t index, const json_t *json, lum_accessor *accessor)
{
    static const char zeros[16 * sizeof(float)];
    const json_t *sparse = json_object_get(json, "sparse");
    if (!locate(gltf, json, accessor))
        return false;
    if (!accessor->bytes && lum_json_index(json, "bufferView") != LUM_NO_INDEX)
        return LUM_DAMAGED(gltf, "accessor %u reaches past its buffer view", index);
    accessor->bytes = accessor->bytes ? accessor->bytes : zeros;
    if (!json_is_object(sparse))
        return true;
    if (!gltf->accessors[index] && !make_dense(gltf, index, sparse, accessor))
        return false;
    accessor->bytes = gltf->accessors[index];
    accessor->stride = element_size(accessor);
    return true;
}

bool lum_accessor_open(lum_gltf *gltf, uint32_t index, uint32_t least_width, lum_accessor *accessor)
{
    *accessor = (lum_accessor){ 0 };
    if (index == LUM_NO_INDEX)
        return true;
    const json_t *json = lum_gltf_require(gltf, "accessors", index);
    const uint64_t count = lum_json_size(json, "count"), type = lum_json_size(json, "componentType");
    if (!json || !lum_decoder_within(gltf->decoder, count, MAX_ELEMENTS, "elements in an accessor"))
        return false;
    if (!lum_gltf_type_size(type) || width_of(json) < least_width)
        return LUM_DAMAGED(gltf, "accessor %u has a type that does not suit its use", index);
    *accessor = (lum_accessor){ .count = (uint32_t)count,
                                .width = width_of(json),
                                .type = (lum_gltf_type)type,
                                .normalized = json_is_true(json_object_get(json, "normalized")) };
    return find_elements(gltf, index, json, accessor);
}

/* The greatest integer of a normalized type stands for 1. */
static LUM_INLINE float number_at(const char *element, size_t place, lum_gltf_type type, bool normalized)
{
    const uint8_t *bytes = (const uint8_t *)element;
    float number;
    switch (type) {
    case LUM_GLTF_INT8:
        number = (int8_t)bytes[place];
        return normalized ? lum_max(number / INT8_MAX, -1) : number;
    case LUM_GLTF_UINT8:
        return (float)bytes[place] / (normalized ? UINT8_MAX : 1);
    case LUM_GLTF_INT16:
        number = (int16_t)little16(bytes + 2 * place);
        return normalized ? lum_max(number / INT16_MAX, -1) : number;
    case LUM_GLTF_UINT16:
        return (float)little16(bytes + 2 * place) / (normalized ? UINT16_MAX : 1);
    case LUM_GLTF_INT32:
        return (float)(int32_t)little32(bytes + 4 * place);
    case LUM_GLTF_UINT32:
        return (float)little32(bytes + 4 * place);
    default:
        memcpy(&number, bytes + 4 * place, sizeof number);
        return lum_finite(number, 0);
    }
}

/* Four at a time. A float is not finite if all the bits of its exponent are set. */
static void copy_finite(float *numbers, const char *floats, size_t count)
{
    const int32_t exponent = 0x7f800000;
    size_t i = 0;
    for (int32x4 bits; i + 4 <= count; i += 4) {
        memcpy(&bits, floats + i * sizeof(float), sizeof bits);
        bits &= (bits & exponent) != exponent;
        memcpy(numbers + i, &bits, sizeof bits);
    }
    for (; i < count; i++)
        numbers[i] = number_at(floats, i, LUM_GLTF_FLOAT, false);
}

static void convert(const lum_accessor *accessor, lum_selection selection, size_t width, float *numbers)
{
    const size_t given = LUM_MIN(width, accessor->width);
    if (accessor->type == LUM_GLTF_FLOAT && !selection.indices && given == width &&
        accessor->stride == width * sizeof(float)) {
        copy_finite(numbers, accessor->bytes + selection.first * accessor->stride, selection.count * width);
        return;
    }
    for (size_t i = 0; i < selection.count; i++) {
        const size_t index = selection.indices ? selection.indices[i] : selection.first + i;
        const char *element = accessor->bytes + index * accessor->stride;
        for (size_t k = 0; k < given; k++)
            numbers[i * width + k] = number_at(element, k, accessor->type, accessor->normalized);
    }
}

lum_selection lum_selection_part(lum_selection whole, uint32_t offset, uint32_t most)
{
    return (lum_selection){ LUM_MIN(whole.count - offset, most), whole.first + offset,
                            whole.indices ? whole.indices + offset : NULL };
}

bool lum_accessor_read(const lum_gltf *gltf, const lum_accessor *accessor, lum_selection selection, uint32_t width,
                       float *numbers)
{
    for (uint32_t done = 0; done < selection.count; done += BATCH) {
        convert(accessor, lum_selection_part(selection, done, BATCH), width, numbers + (size_t)done * width);
        if (!lum_decoder_proceeds(gltf->decoder))
            return false;
    }
    return true;
}

void *lum_accessor_keep(const lum_gltf *gltf, const lum_accessor *accessor, lum_selection selection, uint32_t width)
{
    float *numbers = lum_decoder_keep(gltf->decoder, selection.count, width * sizeof *numbers);
    return numbers && lum_accessor_read(gltf, accessor, selection, width, numbers) ? numbers : NULL;
}

void lum_accessor_read_indices(const lum_accessor *accessor, uint32_t *indices)
{
    const size_t size = lum_gltf_type_size(accessor->type);
    if (size == sizeof *indices && accessor->stride == size)
        memcpy(indices, accessor->bytes, accessor->count * size);
    else
        for (size_t i = 0; i < accessor->count; i++)
            indices[i] = unsigned_at(accessor->bytes + i * accessor->stride, size);
}
