/* Writes crate.glb to stdout: a cube with a painted texture and a normal map, both PNG files without compression. It
 * needs a little-endian processor, as GLB is. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    SIDE = 256,
    ROW_SIZE = 1 + 3 * SIDE,
};

typedef struct pixel {
    float r, g, b;
} pixel;

static uint8_t binary[1 << 19];
static size_t length;

static void put(const void *bytes, size_t size)
{
    memcpy(binary + length, bytes, size);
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
    const float wave = across * 90 + sinf(along * 7 + across * 31) * 0.8f, share = wave - floorf(wave);
    return noise_at((int)floorf(wave), 0) * (1 - share) + noise_at((int)floorf(wave) + 1, 0) * share;
}

/* A frame and a brace, nailed over five planks. Returns the height, and sets how light the wood is; 0 is a nail. */
static float carve(float u, float v, float *shade)
{
    const float width = 0.13f, bevel = 0.012f, x = fminf(u, 1 - u), y = fminf(v, 1 - v);
    const float frame = width - fminf(x, y), brace = width / 2 - fabsf(u + v - 1) * 0.707f;
    const float nail = 0.016f - hypotf(x - width / 2, y - width / 2), plank = v * 5 - floorf(v * 5);
    const float gap = fminf(fminf(plank, 1 - plank) / 5 / bevel, 1);
    if (frame > 0) {
        *shade = nail > 0 ? 0 : 0.85f + 0.2f * (x < y ? grain(v, u) : grain(u, v));
        return 2 + fminf(frame / bevel, 1) + fmaxf(nail, 0) * 60;
    }
    const float shadow = fminf(0.55f + fminf(-frame, brace > 0 ? 1 : -brace) * 14, 1);
    *shade = shadow * (brace > 0 ? 0.8f + 0.2f * grain(u - v, (u + v) * 0.707f)
                                 : (0.55f + 0.2f * grain(u + floorf(v * 5), v) + 0.1f * noise_at((int)(v * 5), 1)) *
                                       (0.4f + 0.6f * gap));
    return brace > 0 ? 1 + fminf(brace / bevel, 1) : gap;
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
        check ^= binary[i];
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
            sum = (sum + binary[i]) % 65521;
            sum_of_sums = (sum_of_sums + sum) % 65521;
        }
    }
    put_big(sum_of_sums << 16 | sum);
}

static void put_png(pixel (*paint)(float u, float v))
{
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
}

/* 36 vertices, each a position and a uv. */
static void put_cube(void)
{
    static const int corners[] = { 0, 2, 3, 0, 3, 1 };
    for (int face = 0; face < 6; face++) {
        const float side = face % 2 ? -1 : 1;
        for (int i = 0; i < 6; i++) {
            float vertex[5] = { [3] = (float)(corners[i] & 1), (float)(corners[i] >> 1) };
            vertex[face / 2] = side / 2;
            vertex[(face / 2 + 1) % 3] = (vertex[3] - 0.5f) * side;
            vertex[(face / 2 + 2) % 3] = 0.5f - vertex[4];
            put(vertex, sizeof vertex);
        }
    }
}

int main(void)
{
    put_cube();
    const size_t mesh_size = length;
    put_png(paint_color);
    const size_t png_size = length - mesh_size;
    put_png(paint_normal);
    length = (length + 3) / 4 * 4;

    char json[2048];
    const int used = snprintf(
        json, sizeof json,
        "{'asset':{'version':'2.0'},'scene':0,'scenes':[{'nodes':[0]}],'nodes':[{'name':'crate','mesh':0}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':0}]}],"
        "'materials':[{'pbrMetallicRoughness':{'baseColorTexture':{'index':0},'metallicFactor':0,'roughnessFactor':0.7}"
        ","
        "'normalTexture':{'index':1}}],'textures':[{'source':0},{'source':1}],"
        "'images':[{'bufferView':1,'mimeType':'image/png'},{'bufferView':2,'mimeType':'image/png'}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':36,'type':'VEC3','min':[-0.5,-0.5,-0.5],"
        "'max':[0.5,0.5,0.5]},{'bufferView':0,'byteOffset':12,'componentType':5126,'count':36,'type':'VEC2'}],"
        "'bufferViews':[{'buffer':0,'byteLength':%zu,'byteStride':20},{'buffer':0,'byteOffset':%zu,'byteLength':%zu},"
        "{'buffer':0,'byteOffset':%zu,'byteLength':%zu}],'buffers':[{'byteLength':%zu}]}   ",
        mesh_size, mesh_size, png_size, mesh_size + png_size, png_size, length);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';

    const uint32_t json_size = (uint32_t)used / 4 * 4, glb = 0x46546c67, json_type = 0x4e4f534a,
                   binary_type = 0x004e4942;
    fwrite((uint32_t[]){ glb, 2, 28 + json_size + (uint32_t)length, json_size, json_type }, 4, 5, stdout);
    fwrite(json, 1, json_size, stdout);
    fwrite((uint32_t[]){ (uint32_t)length, binary_type }, 4, 2, stdout);
    fwrite(binary, 1, length, stdout);
    return fclose(stdout) != 0;
}
