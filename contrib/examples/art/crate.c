/* A cube with a painted texture and a normal map, both PNG files without compression. */
#include "art.h"
#include "glb.h"

#include <lumina/math.h>

#include <stdint.h>
#include <string.h>

enum {
    SIDE = 256,
    ROW_SIZE = 1 + 3 * SIDE,
};

typedef struct pixel {
    float r, g, b;
} pixel;

static uint8_t png[1 << 18];
static size_t length;

static void put(const void *bytes, size_t size)
{
    memcpy(png + length, bytes, size);
    length += size;
}

static void put_big(uint32_t number)
{
    put(&(uint32_t){ __builtin_bswap32(number) }, 4);
}

static float noise_at(int x, int y)
{
    uint32_t bits = (uint32_t)x * 0x9e3779b1u ^ (uint32_t)y * 0x85ebca6bu;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return (float)((bits ^ bits >> 13) & 0xffff) / 0xffff;
}

/* Streaks that run along `along`. */
static float grain(float along, float across)
{
    const float wave = across * 90 + lum_sin(along * 7 + across * 31) * 0.8f, share = wave - floorf(wave);
    return noise_at((int)floorf(wave), 0) * (1 - share) + noise_at((int)floorf(wave) + 1, 0) * share;
}

/* A frame and a brace, nailed over five planks. Returns the height, and sets how light the wood is; 0 is a nail. */
static float carve(float u, float v, float *shade)
{
    const float width = 0.13f, bevel = 0.012f, x = lum_min(u, 1 - u), y = lum_min(v, 1 - v);
    const float frame = width - lum_min(x, y), brace = width / 2 - fabsf(u + v - 1) * 0.707f;
    const float nail = 0.016f - lum_hypot(x - width / 2, y - width / 2), plank = v * 5 - floorf(v * 5);
    const float gap = lum_min(lum_min(plank, 1 - plank) / 5 / bevel, 1);
    if (frame > 0) {
        *shade = nail > 0 ? 0 : 0.85f + 0.2f * (x < y ? grain(v, u) : grain(u, v));
        return 2 + lum_min(frame / bevel, 1) + lum_max(nail, 0) * 60;
    }
    const float shadow = lum_min(0.55f + lum_min(-frame, brace > 0 ? 1 : -brace) * 14, 1);
    *shade = shadow * (brace > 0 ? 0.8f + 0.2f * grain(u - v, (u + v) * 0.707f)
                                 : (0.55f + 0.2f * grain(u + floorf(v * 5), v) + 0.1f * noise_at((int)(v * 5), 1)) *
                                       (0.4f + 0.6f * gap));
    return brace > 0 ? 1 + lum_min(brace / bevel, 1) : gap;
}

static pixel paint_color(float u, float v)
{
    float shade;
    carve(u, v, &shade);
    return shade == 0 ? (pixel){ 0.3f, 0.31f, 0.34f } : (pixel){ 0.8f * shade, 0.58f * shade, 0.34f * shade };
}

static pixel paint_normal(float u, float v)
{
    float shade;
    const float step = 1.0f / SIDE;
    const float x = carve(u - step, v, &shade) - carve(u + step, v, &shade),
                y = carve(u, v + step, &shade) - carve(u, v - step, &shade);
    const float size = 2 * sqrtf(x * x + y * y + 1);
    return (pixel){ 0.5f + x / size, 0.5f + y / size, 0.5f + 1 / size };
}

static size_t begin_chunk(const char *type, uint32_t size)
{
    put_big(size);
    put(type, 4);
    return length - 4;
}

static void end_chunk(size_t start)
{
    uint32_t check = UINT32_MAX;
    for (size_t i = start; i < length; i++) {
        check ^= png[i];
        for (int bit = 0; bit < 8; bit++)
            check = check >> 1 ^ (check & 1 ? 0xedb88320 : 0);
    }
    put_big(~check);
}

/* Each row is one stored block of the zlib stream. */
static void put_rows(pixel (*paint)(float u, float v))
{
    uint32_t sum = 1, sum_of_sums = 0;
    put("\x78\x01", 2);
    for (int y = 0; y < SIDE; y++) {
        put((uint8_t[]){ y == SIDE - 1, ROW_SIZE & 255, ROW_SIZE >> 8, ~ROW_SIZE & 255, ~ROW_SIZE >> 8 & 255, 0 }, 6);
        for (int x = 0; x < SIDE; x++) {
            const pixel color = paint(((float)x + 0.5f) / SIDE, ((float)y + 0.5f) / SIDE);
            put((uint8_t[]){ (uint8_t)(color.r * 255), (uint8_t)(color.g * 255), (uint8_t)(color.b * 255) }, 3);
        }
        for (size_t i = length - ROW_SIZE; i < length; i++) {
            sum = (sum + png[i]) % 65521;
            sum_of_sums = (sum_of_sums + sum) % 65521;
        }
    }
    put_big(sum_of_sums << 16 | sum);
}

static int add_texture(pixel (*paint)(float u, float v))
{
    length = 0;
    put("\x89PNG\r\n\x1a\n", 8);
    size_t chunk = begin_chunk("IHDR", 13);
    put_big(SIDE);
    put_big(SIDE);
    put("\x08\x02\0\0\0", 5);
    end_chunk(chunk);
    chunk = begin_chunk("IDAT", 2 + SIDE * (5 + ROW_SIZE) + 4);
    put_rows(paint);
    end_chunk(chunk);
    end_chunk(begin_chunk("IEND", 0));
    const int image = glb_add(GLB_IMAGES, "{'bufferView':%d,'mimeType':'image/png'}", glb_view(png, length));
    return glb_add(GLB_TEXTURES, "{'source':%d}", image);
}

int make_crate(void)
{
    static const int corners[] = { 0, 2, 3, 0, 3, 1 };
    float positions[36][3], uvs[36][2];
    for (int i = 0; i < 36; i++) {
        const int axis = i / 12;
        const float side = i / 6 % 2 ? -1 : 1;
        uvs[i][0] = (float)(corners[i % 6] & 1);
        uvs[i][1] = (float)(corners[i % 6] >> 1);
        positions[i][axis] = side / 2;
        positions[i][(axis + 1) % 3] = (uvs[i][0] - 0.5f) * side;
        positions[i][(axis + 2) % 3] = 0.5f - uvs[i][1];
    }
    const int color = add_texture(paint_color), normal = add_texture(paint_normal);
    const int position = glb_accessor(positions, 36, 3), uv = glb_accessor(uvs, 36, 2);
    glb_add(GLB_MATERIALS,
            "{'pbrMetallicRoughness':{'baseColorTexture':{'index':%d},'metallicFactor':0,'roughnessFactor':0.7},"
            "'normalTexture':{'index':%d}}",
            color, normal);
    glb_add(GLB_MESHES, "{'primitives':[{'attributes':{'POSITION':%d,'TEXCOORD_0':%d},'material':0}]}", position, uv);
    return glb_write(glb_add(GLB_NODES, "{'name':'crate','mesh':0}"));
}
