/* From a file's bytes to an image, a sound or a model, through the drivers.
 *
 * Any thread or job may call these, with LUM_DECODE_STACK_SIZE of stack. They park only inside the caller's callbacks,
 * and give up when the calling job is cancelled. A failure's message is the cause alone, as in "the PNG file is
 * truncated", for the caller to put after the file's name. A result owns all its memory, and keeps none of the input.
 */
#pragma once

#include <lumina/file.h>
#include <lumina/media.h>

enum {
    LUM_DECODE_STACK_SIZE = 1024 * 1024,
    LUM_MEDIA_HEAD_SIZE = 4096, /* as much of a file as lum_media_identify looks at */

    LUM_MAX_IMAGE_SIDE = 16384,
    LUM_MAX_PIXELS = 1 << 26,       /* of an image */
    LUM_MAX_MODEL_PIXELS = 1 << 28, /* of all the images inside a model */

    LUM_LONG_SOUND = 1 << 21,  /* frames times channels, past which a file is decoded only as it plays */
    LUM_MAX_SAMPLES = 1 << 27, /* the same, of a sound that a module makes */
    LUM_MAX_CHANNELS = 64,
    LUM_MAX_SAMPLE_RATE = 768000,

    LUM_MAX_VERTICES = 1 << 23, /* these are for a whole model */
    LUM_MAX_TRIANGLES = 1 << 23,
    LUM_MAX_KEYS = 1 << 23,
    LUM_MAX_MODEL_PARTS = 1 << 16,  /* of each kind: nodes, meshes, materials, textures, skins, animations */
    LUM_MAX_JOINTS = 1 << 20,       /* of all skins */
    LUM_MAX_DRAWN_MESHES = 1 << 22, /* counting a mesh for each node that has it */
    LUM_MAX_NODE_DEPTH = 256,
    LUM_MAX_FACE_CORNERS = 4096,
};

typedef enum lum_media_kind {
    LUM_MEDIA_UNKNOWN,
    LUM_MEDIA_IMAGE,
    LUM_MEDIA_SOUND,
    LUM_MEDIA_MODEL,
    LUM_MEDIA_MAP,
} lum_media_kind;

/* Judges by the first bytes, and where they say nothing by the extension of `name`, in any case. So an empty "a.png"
 * is an image, whose decoder then says what is wrong. With LUM_MEDIA_UNKNOWN it has called lum_fail. */
lum_media_kind lum_media_identify(const void *bytes, size_t size, const char *name);

/* Whether the first bytes are the mark of a binary format that Lumina decodes. Radiance's is a line of text. */
bool lum_media_has_signature(const void *bytes, size_t size);

/* Whether they are those of a TrueType, OpenType or WOFF font, which is kept as plain bytes. */
bool lum_media_is_font(const void *bytes, size_t size);

/* Fails unless the first bytes show an image or a sound, whichever `kind` is. */
lum_status lum_media_require(const void *bytes, size_t size, lum_media_kind kind);

/* Each returns NULL after lum_fail. An image or a sound is one block, for free(). A copy checks a caller's struct. */
lum_image_data *lum_image_decode(const void *bytes, size_t size);
lum_image_data *lum_image_copy(const lum_image_data *given);

/* Decodes only as much as tells the size. */
lum_status lum_image_measure(const void *bytes, size_t size, uint32_t *width, uint32_t *height);

/* As a PNG file, without its alpha. The caller frees `file`. */
lum_status lum_image_encode(const lum_image_data *image, lum_bytes *file);

/* Stands in for a missing or broken texture. In static storage. */
const lum_image_data *lum_image_placeholder(void);

/* A long sound is checked, but gets no samples. */
lum_sound_data *lum_sound_decode(const void *bytes, size_t size);
lum_sound_data *lum_sound_copy(const lum_sound_data *given);

/* How a model reaches its other files: a glTF's buffers, an OBJ's materials. Textures are not read, only listed. */
typedef struct lum_model_source {
    const char *name; /* of the model, for warnings */

    /* `reference` is as the model spells it, relative to its folder. The decoder gives `bytes` to lum_bytes_free. A
     * failure's message is the cause alone. It may park. */
    lum_status (*read)(void *data, const char *reference, lum_bytes *bytes);
    void *data;
} lum_model_source;

/* A missing material file or a broken texture inside the model is a warning in the log, and no failure. */
lum_model_data *lum_model_decode(const void *bytes, size_t size, const lum_model_source *source);
void lum_model_free(void *model); /* accepts NULL */

/* A sound file that is read piece by piece. */
typedef struct lum_sound_source {
    uint64_t size;
    lum_status (*read)(void *data, uint64_t offset, void *buffer, size_t size); /* never past the end; may park */
    void *data;
} lum_sound_source;

/* Decodes a sound of any length, in bounded memory. One caller at a time. */
typedef struct lum_sound_reader lum_sound_reader;

/* Copies `source`. Returns NULL after lum_fail. */
lum_sound_reader *lum_sound_reader_open(const lum_sound_source *source);

/* Sets `*sound` as lum_sound_decode would if the sound is long, and otherwise to NULL. */
lum_status lum_sound_measure(const lum_sound_source *source, lum_sound_data **sound);

/* It reads `*bytes`, so the pointer must last too. */
lum_sound_source lum_sound_source_in_memory(const lum_bytes *bytes);
lum_sound_source lum_sound_source_in_file(lum_file *file, uint64_t size);

/* Accepts NULL. Never reads, and so never parks. */
void lum_sound_reader_close(lum_sound_reader *reader);

/* Without samples. It lasts as long as the reader. */
const lum_sound_data *lum_sound_reader_format(const lum_sound_reader *reader);

/* Reads `frame_count` interleaved frames, or fewer where the sound ends, and sets `*done` to how many. */
lum_status lum_sound_reader_read(lum_sound_reader *reader, float *samples, size_t frame_count, size_t *done);

/* Exact to the frame. It may be the sound's frame count, but no more. */
lum_status lum_sound_reader_seek(lum_sound_reader *reader, uint64_t frame);
