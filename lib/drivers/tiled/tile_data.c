/* Decodes the tiles of a layer: an array, CSV, or base64 that may be compressed with zlib, gzip or Zstandard.
 *
 * Their number is known beforehand, and nothing is inflated past it. */
#include "base/value_parser.h"
#include "drivers/bytes.h"
#include "drivers/tiled/reader.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    STEP = 1 << 16, /* tiles or bytes between two turns for other jobs */
    ZLIB_OR_GZIP = 32,
};

typedef enum compression {
    NONE,
    ZLIB,
    GZIP,
    ZSTD
} compression;

typedef struct decoding {
    lum_tiled_input *in;
    uint32_t line;
    lum_tile *tiles;
    size_t count;
} decoding;

#define REFUSE(work, ...) lum_tiled_refuse_line((work)->in, (work)->line, LUM_ERROR_INVALID, __VA_ARGS__)

static bool check_count(const decoding *work, size_t found)
{
    if (found > work->count)
        return REFUSE(work, "there are more tiles than the %zu that the width and height call for", work->count);
    return found == work->count ||
           REFUSE(work, "there are %zu tiles, and the width and height call for %zu", found, work->count);
}

/* Returns where the digits end, or `text` if they are no tile. */
static const char *parse_tile(const char *text, lum_tile *tile)
{
    const char *end = text;
    uint64_t value = 0;
    for (; lum_is_digit(*end) && value <= UINT32_MAX; end++)
        value = 10 * value + (uint64_t)(*end - '0');
    *tile = (lum_tile)value;
    return value <= UINT32_MAX ? end : text;
}

static bool is_tile(const json_t *item, lum_tile *tile)
{
    const double number = json_number_value(item);
    if (json_is_string(item))
        return !*parse_tile(json_string_value(item), tile);
    *tile = number >= 0 && number <= UINT32_MAX ? (lum_tile)number : 0;
    return json_is_null(item) || (json_is_number(item) && *tile == number);
}

static bool read_array(const decoding *work, const json_t *array)
{
    if (!check_count(work, json_array_size(array)))
        return false;
    for (size_t i = 0; i < work->count; i++)
        if (!is_tile(json_array_get(array, i), &work->tiles[i]))
            return REFUSE(work, "tile %zu is not a whole number of 32 bits", i + 1);
    return true;
}

static const char *skip_space(const char *text, uint32_t *line)
{
    for (; *text == ' ' || *text == '\t' || *text == '\r' || *text == '\n'; text++)
        *line += *text == '\n';
    return text;
}

/* A line may end without a comma. */
static bool read_csv(const decoding *work, const char *text)
{
    size_t found = 0;
    for (decoding here = *work; *(text = skip_space(text, &here.line)) && found <= work->count; found++) {
        lum_tile tile;
        const uint32_t line = here.line;
        const char *end = parse_tile(text, &tile), *next = skip_space(end, &here.line);
        if (end == text || (*next && *next != ',' && here.line == line))
            return REFUSE(&here, "\"%.*s\" is not a tile, which is a whole number of 32 bits",
                          (int)LUM_MIN(strcspn(text, ",\r\n"), 24), text);
        if (found < work->count)
            work->tiles[found] = tile;
        if (found % STEP == STEP - 1 && !lum_tiled_proceeds(work->in))
            return false;
        text = next + (*next == ',');
    }
    return check_count(work, found);
}

static int base64_digit(char letter)
{
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A';
    if (letter >= 'a' && letter <= 'z')
        return letter - 'a' + 26;
    return lum_is_digit(letter) ? letter - '0' + 52 : letter == '+' ? 62 : letter == '/' ? 63 : -1;
}

static bool decode_base64(const decoding *work, const char *text, uint8_t *bytes, size_t *size)
{
    decoding here = *work;
    uint32_t bits = 0;
    int digit;
    for (size_t i = 0; (digit = base64_digit(*(text = skip_space(text, &here.line)))) >= 0; i++, text++) {
        bits = bits << 6 | (uint32_t)digit;
        if (i % 4)
            bytes[(*size)++] = (uint8_t)(bits >> 2 * (3 - i % 4));
        if (i % STEP == STEP - 1 && !lum_tiled_proceeds(work->in))
            return false;
    }
    return !text[strspn(text, "=" LUM_TILED_SPACE)] ||
           REFUSE(&here, "the tiles are not base64 from \"%.12s\" on", text);
}

/* These two set `*size` to how many bytes there are, or to any number past the room for them. */
static bool inflate_zlib(const decoding *work, const uint8_t *packed, size_t *size)
{
    const size_t room = work->count * sizeof(lum_tile);
    z_stream stream = { .next_in = packed, .avail_in = (uInt)*size, .next_out = (Bytef *)work->tiles };
    int result = inflateInit2(&stream, MAX_WBITS + ZLIB_OR_GZIP);
    for (Bytef excess; result == Z_OK && stream.total_out <= room && lum_tiled_proceeds(work->in);) {
        stream.next_out = stream.total_out < room ? stream.next_out : &excess;
        stream.avail_out = (uInt)LUM_MAX(LUM_MIN(room - stream.total_out, STEP), 1);
        result = inflate(&stream, Z_NO_FLUSH);
    }
    *size = stream.total_out;
    if (result == Z_MEM_ERROR)
        lum_decoder_lacks_memory(&work->in->decoder);
    else if (result != Z_STREAM_END && *size <= room)
        REFUSE(work, "the compressed tiles are damaged: %s", stream.msg ? stream.msg : "they end too soon");
    inflateEnd(&stream);
    return lum_tiled_ok(work->in);
}

static bool inflate_zstd(const decoding *work, const uint8_t *packed, size_t *size)
{
    *size = ZSTD_decompress(work->tiles, work->count * sizeof(lum_tile), packed, *size);
    const ZSTD_ErrorCode error = ZSTD_getErrorCode(*size);
    if (error == ZSTD_error_memory_allocation)
        return lum_decoder_lacks_memory(&work->in->decoder);
    return !error || error == ZSTD_error_dstSize_tooSmall ||
           REFUSE(work, "the compressed tiles are damaged: %s", ZSTD_getErrorString(error));
}

static bool read_base64(const decoding *work, const char *text, compression method)
{
    lum_model_decoder *decoder = &work->in->decoder;
    uint8_t *bytes = lum_decoder_allocate(decoder, strlen(text), 1);
    size_t size = 0;
    const bool is_read = bytes && decode_base64(work, text, bytes, &size) &&
                         (method == NONE || (method == ZSTD ? inflate_zstd : inflate_zlib)(work, bytes, &size)) &&
                         check_count(work, size / sizeof(lum_tile) + (size > work->count * sizeof(lum_tile)));
    const uint8_t *little_endian = method == NONE ? bytes : (const uint8_t *)work->tiles;
    for (size_t i = 0; is_read && i < work->count; i++)
        work->tiles[i] = little32(little_endian + i * sizeof(lum_tile));
    decoder->host->release(bytes);
    return is_read;
}

bool lum_tiled_read_tiles(lum_tiled_input *in, const json_t *layer, const json_t *holder, lum_tile *tiles, size_t count)
{
    const uint32_t line = (uint32_t)json_integer_value(json_object_get(holder, LUM_TILED_DATA_LINE_KEY));
    const decoding work = { in, line ? line : lum_tiled_line(holder), tiles, count };
    const bool is_base64 = lum_tiled_choice(in, layer, "encoding", "csv|base64");
    const compression method = (compression)lum_tiled_choice(in, layer, "compression", "none|zlib|gzip|zstd");
    const json_t *data = lum_tiled_get(holder, "data");
    const char *text = json_is_array(data) ? NULL : lum_tiled_text(in, holder, "data");
    return lum_tiled_proceeds(in) && (!text       ? read_array(&work, data)
                                      : is_base64 ? read_base64(&work, text, method)
                                                  : read_csv(&work, text));
}
