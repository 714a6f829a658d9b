/* Telling what a file is. */
#include "asset/codec.h"

#include "asset/name.h"
#include "base/compiler.h"

#include <string.h>

#define IMAGES "PNG, JPEG, WebP or Radiance"
#define SOUNDS "WAV, FLAC, Ogg Vorbis, Opus or MP3"
#define MODELS "glTF, GLB or OBJ"

typedef struct head {
    const uint8_t *bytes;
    size_t size;
} head;

typedef struct signature {
    size_t offset;
    const char *mark;
    lum_format format;
    const char *stranger; /* what it is, when that is something that Lumina does not read */
} signature;

static const signature signatures[] = {
    { 0, "\x89PNG", LUM_FORMAT_PNG, NULL },
    { 0, "\xff\xd8\xff", LUM_FORMAT_JPEG, NULL },
    { 8, "WEBP", LUM_FORMAT_WEBP, NULL },
    { 0, "#?RADIANCE", LUM_FORMAT_RADIANCE, NULL },
    { 0, "#?RGBE", LUM_FORMAT_RADIANCE, NULL },
    { 8, "WAVE", LUM_FORMAT_WAV, NULL },
    { 0, "fLaC", LUM_FORMAT_FLAC, NULL },
    { 0, "OggS", LUM_FORMAT_OGG, NULL },
    { 0, "glTF", LUM_FORMAT_GLB, NULL },
    { 0, "GIF8", LUM_FORMAT_UNKNOWN, "a GIF image" },
    { 0, "\xabKTX", LUM_FORMAT_UNKNOWN, "a KTX texture" },
    { 0, "DDS |", LUM_FORMAT_UNKNOWN, "a DDS texture" },
    { 0, "v/1\1", LUM_FORMAT_UNKNOWN, "an OpenEXR image" },
    { 0, "8BPS", LUM_FORMAT_UNKNOWN, "a Photoshop document" },
    { 0, "gimp xcf", LUM_FORMAT_UNKNOWN, "a GIMP document" },
    { 8, "AIFF", LUM_FORMAT_UNKNOWN, "an AIFF sound" },
    { 4, "ftyp", LUM_FORMAT_UNKNOWN, "an MP4, M4A or HEIF file" },
    { 0, "BLENDER", LUM_FORMAT_UNKNOWN, "a Blender document" },
    { 0, "Kaydara FBX", LUM_FORMAT_UNKNOWN, "an FBX model" },
    { 0, "version https://git-lfs", LUM_FORMAT_UNKNOWN, "a Git LFS pointer (run \"git lfs pull\")" },
};

static const struct {
    const char *extension;
    lum_media_kind kind;
} extensions[] = {
    { "png", LUM_MEDIA_IMAGE },  { "jpg", LUM_MEDIA_IMAGE },  { "jpeg", LUM_MEDIA_IMAGE }, { "wav", LUM_MEDIA_SOUND },
    { "flac", LUM_MEDIA_SOUND }, { "ogg", LUM_MEDIA_SOUND },  { "oga", LUM_MEDIA_SOUND },  { "opus", LUM_MEDIA_SOUND },
    { "mp3", LUM_MEDIA_SOUND },  { "gltf", LUM_MEDIA_MODEL }, { "glb", LUM_MEDIA_MODEL },  { "obj", LUM_MEDIA_MODEL },
    { "webp", LUM_MEDIA_IMAGE }, { "hdr", LUM_MEDIA_IMAGE },  { "tmx", LUM_MEDIA_MAP },    { "tmj", LUM_MEDIA_MAP },
};

static const char *const kind_names[] = {
    [LUM_MEDIA_UNKNOWN] =
        "an image (" IMAGES "), a sound (" SOUNDS "), a model (" MODELS "), a Tiled map or a shader (.glsl)",
    [LUM_MEDIA_IMAGE] = "a " IMAGES " image",
    [LUM_MEDIA_SOUND] = "a " SOUNDS " sound",
    [LUM_MEDIA_MODEL] = "a " MODELS " model",
    [LUM_MEDIA_MAP] = "a Tiled map",
};

static bool has_at(head file, size_t offset, const char *mark)
{
    return offset + strlen(mark) <= file.size && memcmp(file.bytes + offset, mark, strlen(mark)) == 0;
}

static head skip(head file, size_t count)
{
    return (head){ file.bytes + count, file.size - count };
}

static head skip_any_of(head text, const char *characters)
{
    while (text.size && *text.bytes && strchr(characters, *text.bytes))
        text = skip(text, 1);
    return text;
}

static head as_text(head file)
{
    return skip_any_of(skip(file, has_at(file, 0, "\xef\xbb\xbf") ? 3 : 0), " \t\r\n");
}

static const signature *signature_of(head file)
{
    for (size_t i = 0; i < LUM_COUNT_OF(signatures); i++)
        if (has_at(file, signatures[i].offset, signatures[i].mark))
            return &signatures[i];
    return NULL;
}

/* A tag, or the header of a layer III frame with a possible bit rate and sample rate. */
static bool is_mp3(head file)
{
    const uint8_t *b = file.bytes;
    return file.size >= 4 && ((has_at(file, 0, "ID3") && b[3] <= 4) ||
                              (b[0] == 0xff && (b[1] & 0xe6) == 0xe2 && b[2] >> 4 != 15 && (b[2] & 0x0c) != 0x0c));
}

static bool has_any(head text, const char *const *marks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (memmem(text.bytes, text.size, marks[i], strlen(marks[i])))
            return true;
    return false;
}

/* Other JSON has none of these keys. */
static bool is_gltf(head text)
{
    static const char *const keys[] = { "\"accessors\"", "\"bufferViews\"", "\"meshes\"", "\"generator\"" };
    return has_at(text, 0, "{") && has_any(text, keys, LUM_COUNT_OF(keys));
}

/* A tile set or a template counts too, so that the driver can say what it is. */
static bool is_tiled(head text)
{
    static const char *const tags[] = { " tilewidth=", "<template" };
    static const char *const keys[] = { "\"compressionlevel\"", "\"tiledversion\"", "\"nextobjectid\"",
                                        "\"tilelayer\"" };
    return has_at(text, 0, "<") ? has_any(text, tags, LUM_COUNT_OF(tags))
                                : has_at(text, 0, "{") && has_any(text, keys, LUM_COUNT_OF(keys));
}

/* Some line gives a vertex. */
static bool is_obj(head text)
{
    while (text.size && *text.bytes) {
        if (has_at(text, 0, "v ") || has_at(text, 0, "v\t")) {
            const head number = skip_any_of(skip(text, 1), " \t+-.");
            return number.size && *number.bytes >= '0' && *number.bytes <= '9';
        }
        while (text.size && !strchr("\r\n", *text.bytes))
            text = skip(text, 1);
        text = skip_any_of(text, " \t\r\n");
    }
    return false;
}

static lum_format format_of(head file)
{
    const signature *known = signature_of(file);
    if (known)
        return known->format;
    if (is_mp3(file))
        return LUM_FORMAT_MP3;
    if (is_tiled(as_text(file)))
        return LUM_FORMAT_TILED;
    if (is_gltf(as_text(file)))
        return LUM_FORMAT_GLTF;
    return is_obj(as_text(file)) ? LUM_FORMAT_OBJ : LUM_FORMAT_UNKNOWN;
}

static lum_media_kind kind_of(lum_format format)
{
    return format == LUM_FORMAT_TILED  ? LUM_MEDIA_MAP
           : format >= LUM_FORMAT_GLTF ? LUM_MEDIA_MODEL
           : format >= LUM_FORMAT_WAV  ? LUM_MEDIA_SOUND
           : format >= LUM_FORMAT_PNG  ? LUM_MEDIA_IMAGE
                                       : LUM_MEDIA_UNKNOWN;
}

static void refuse(head file, lum_media_kind wanted)
{
    const signature *known = signature_of(file);
    const lum_media_kind found = file.size ? kind_of(format_of(file)) : LUM_MEDIA_UNKNOWN;
    if (!file.size)
        lum_fail(LUM_ERROR_INVALID, "the file is empty");
    else if (found || known)
        lum_fail(LUM_ERROR_INVALID, "it is %s, not %s", found ? kind_names[found] : known->stranger,
                 kind_names[wanted]);
    else
        lum_fail(LUM_ERROR_INVALID, "unknown format: it is not %s", kind_names[wanted]);
}

lum_media_kind lum_media_identify(const void *bytes, size_t size, const char *name)
{
    const head file = { bytes, LUM_MIN(size, LUM_MEDIA_HEAD_SIZE) };
    const lum_format format = size ? format_of(file) : LUM_FORMAT_UNKNOWN;
    if (format)
        return kind_of(format);
    for (size_t i = 0; i < LUM_COUNT_OF(extensions); i++)
        if (lum_name_has_extension(name, extensions[i].extension))
            return extensions[i].kind;
    if (lum_name_has_extension(name, "json") && has_any(file, &(const char *){ "\"layers\"" }, 1))
        return LUM_MEDIA_MAP; /* its first layer's tiles may fill the head */
    refuse(file, LUM_MEDIA_UNKNOWN);
    return LUM_MEDIA_UNKNOWN;
}

lum_format lum_format_require(const void *bytes, size_t size, lum_media_kind kind)
{
    if (!size) {
        lum_fail(LUM_ERROR_INVALID, "the file is empty");
        return LUM_FORMAT_UNKNOWN;
    }
    const head file = { bytes, size };
    lum_format format = format_of((head){ bytes, LUM_MIN(size, LUM_MEDIA_HEAD_SIZE) });

    /* A text format may show itself only after the head. */
    if (!format && kind == LUM_MEDIA_MODEL && !signature_of(file))
        format = has_at(as_text(file), 0, "{") ? LUM_FORMAT_GLTF : format_of(file);
    if (kind_of(format) == kind)
        return format;
    refuse(file, kind);
    return LUM_FORMAT_UNKNOWN;
}

bool lum_media_has_signature(const void *bytes, size_t size)
{
    const signature *known = signature_of((head){ bytes, size });
    return known && known->format && known->format != LUM_FORMAT_RADIANCE;
}

lum_status lum_media_require(const void *bytes, size_t size, lum_media_kind kind)
{
    return lum_format_require(bytes, size, kind) ? LUM_OK : lum_error_status();
}

bool lum_media_is_font(const void *bytes, size_t size)
{
    static const char marks[][5] = { "\0\1\0\0", "OTTO", "ttcf", "wOFF", "wOF2" };
    for (size_t i = 0; size >= 4 && i < LUM_COUNT_OF(marks); i++)
        if (memcmp(bytes, marks[i], 4) == 0)
            return true;
    return false;
}
