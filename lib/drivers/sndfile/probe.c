/* Reads the length and the sample format from the headers of each kind of sound file. */
#include "drivers/sndfile/probe.h"

#include "base/compiler.h"
#include "drivers/bytes.h"

#include <string.h>

enum {
    WAV_PCM = 1,
    WAV_FLOAT = 3,
    WAV_EXTENSIBLE = 0xfffe,
    WAV_UNKNOWN_SIZE = 0x7fff0000, /* a program that writes to a pipe gives some size from here up, or 0 */
    OGG_HEADER_SIZE = 27,
};

static bool has_at(input *file, uint64_t offset, const char *mark)
{
    const uint8_t *bytes = input_view(file, offset, strlen(mark));
    return bytes && memcmp(bytes, mark, strlen(mark)) == 0;
}

static lum_status refuse(const input *file, const probe *found, const char *flaw)
{
    if (file->status != LUM_OK)
        return file->status;
    return file->host->fail(LUM_ERROR_INVALID, "the %s file %s", found->format_name, flaw);
}

/* The standard puts 24 bits at the top of four bytes, but some programs put them at the bottom. Then the lowest byte is
 * in use, and the highest holds no more than a sign. */
static bool is_low_aligned(input *file, uint64_t start, uint64_t size)
{
    bool lowest_used = false;
    const uint8_t *sample;
    for (uint64_t at = 0; at + 4 <= size && (sample = input_view(file, start + at, 4)); at += 4) {
        if (sample[3] != 0 && (sample[3] != 0xff || sample[2] < 0x80))
            return false;
        lowest_used |= sample[0] != 0;
    }
    return lowest_used;
}

/* Sets `low_aligned` if the samples could be. */
static lum_status probe_wav_format(input *file, uint64_t start, uint32_t size, probe *found)
{
    const uint8_t *format = input_view(file, start, size >= 40 ? 40 : 16);
    if (!format)
        return refuse(file, found, "is truncated");
    const bool extensible = little16(format) == WAV_EXTENSIBLE && size >= 40;
    const uint32_t encoding = little16(extensible ? format + 24 : format);
    const uint32_t channels = little16(format + 2), frame_size = little16(format + 12), bits = little16(format + 14);
    if (!channels || !little32(format + 4))
        return refuse(file, found, "is damaged: its header gives no channels or no rate");
    found->speakers = extensible ? little32(format + 20) : 0;
    if (encoding != WAV_PCM && encoding != WAV_FLOAT)
        return LUM_OK;

    if (encoding == WAV_PCM && frame_size == channels * 4 && (bits == 24 || bits == 32)) {
        found->low_aligned = bits == 24 || (extensible && little16(format + 18) == 24);
        found->sample_bits = (field_override){ start + 14, 2, 32 };
    } else if (frame_size > channels * ((bits + 7) / 8)) {
        return file->host->fail(LUM_ERROR_INVALID,
                                "the WAV file's header is ambiguous: %u channels of %u bits in frames of %u bytes",
                                channels, bits, frame_size);
    }
    return LUM_OK;
}

static bool is_chunk_name(const uint8_t *bytes)
{
    for (int i = 0; bytes && i < 4; i++)
        if (bytes[i] < ' ' || bytes[i] > '~')
            return false;
    return bytes != NULL;
}

static bool is_chunk(input *file, uint64_t at)
{
    const uint8_t *chunk = input_view(file, at, 8);
    return is_chunk_name(chunk) && little32(chunk + 4) <= file->source.size - at - 8;
}

static lum_status probe_wav_data(input *file, uint64_t start, uint64_t size, bool wide, probe *found)
{
    const uint64_t rest = file->source.size - start;
    if (!wide && (size ? size >= WAV_UNKNOWN_SIZE && size > rest : !is_chunk(file, start))) {
        size = LUM_MIN(rest, UINT32_MAX);
        found->data_size = (field_override){ start - 4, 4, (uint32_t)size };
    }
    if (size > rest)
        return refuse(file, found, "is truncated");
    found->low_aligned = found->low_aligned && is_low_aligned(file, start, size);
    return LUM_OK;
}

static lum_status probe_wav(input *file, probe *found)
{
    if (has_at(file, 0, "RIFX"))
        return refuse(file, found, "is big-endian, which is not supported");
    const uint8_t *sizes = has_at(file, 12, "ds64") ? input_view(file, 28, 8) : NULL;
    const bool wide = sizes != NULL;
    const uint64_t wide_size = sizes ? (uint64_t)little32(sizes + 4) << 32 | little32(sizes) : 0;

    const uint8_t *chunk;
    for (uint64_t at = 12; (chunk = input_view(file, at, 8));) {
        const uint32_t size = little32(chunk + 4);
        if (memcmp(chunk, "data", 4) == 0)
            return probe_wav_data(file, at + 8, wide ? wide_size : size, wide, found);
        const lum_status status = memcmp(chunk, "fmt ", 4) == 0 ? probe_wav_format(file, at + 8, size, found) : LUM_OK;
        if (status != LUM_OK)
            return status;
        at += 8 + (uint64_t)size + size % 2;
    }
    return refuse(file, found, "is truncated or damaged: its chunks lead to no samples");
}

/* Many programs never mark the last page as such, so a file counts as whole if some page of its tail ends it or is
 * marked. */
static lum_status probe_ogg(input *file, probe *found)
{
    const size_t size = (size_t)LUM_MIN(file->source.size, INPUT_WINDOW_SIZE);
    const uint8_t *tail = input_view(file, file->source.size - size, size);
    for (size_t at = 0; tail && at + OGG_HEADER_SIZE <= size; at++) {
        const uint8_t *page = tail + at;
        if (memcmp(page, "OggS", 5) != 0)
            continue;
        size_t end = at + OGG_HEADER_SIZE + page[26];
        for (size_t segment = 0; end <= size && segment < page[26]; segment++)
            end += page[OGG_HEADER_SIZE + segment];
        if (end == size || (end < size && page[5] & 4))
            return LUM_OK;
    }
    return refuse(file, found, "is truncated");
}

typedef struct mp3_frame {
    uint32_t size; /* 0 if there is none here */
    uint32_t sample_count;
    uint32_t side_info_size;
} mp3_frame;

static mp3_frame mp3_frame_at(input *file, uint64_t at)
{
    static const uint16_t kilobits[2][16] = { { 0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160 },
                                              { 0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320 } };
    static const uint32_t rates[4][4] = {
        { 11025, 12000, 8000 }, { 0 }, { 22050, 24000, 16000 }, { 44100, 48000, 32000 }
    };
    const uint8_t *header = input_view(file, at, 4);
    if (!header || header[0] != 0xff || (header[1] & 0xe6) != 0xe2)
        return (mp3_frame){ 0 };
    const unsigned version = header[1] >> 3 & 3u;
    const bool first_version = version == 3, mono = header[3] >> 6 == 3;
    const uint32_t rate = rates[version][header[2] >> 2 & 3], bits = kilobits[first_version][header[2] >> 4] * 1000u;
    const uint32_t samples = first_version ? 1152 : 576;
    if (!rate || !bits)
        return (mp3_frame){ 0 };
    return (mp3_frame){ samples / 8 * bits / rate + (header[2] >> 1 & 1u), samples,
                        first_version ? (mono ? 17 : 32) : (mono ? 9 : 17) };
}

static uint64_t skip_tags(input *file)
{
    uint64_t at = 0;
    for (const uint8_t *tag; has_at(file, at, "ID3") && (tag = input_view(file, at, 10));)
        at += (tag[5] & 0x10 ? 20u : 10u) +
              ((tag[6] & 0x7fu) << 21 | (tag[7] & 0x7fu) << 14 | (tag[8] & 0x7fu) << 7 | (tag[9] & 0x7fu));
    return at;
}

/* Most encoders put the length in the first frame. Without that, only counting gives it. */
static lum_status probe_mp3(input *file, probe *found)
{
    uint64_t at = skip_tags(file);
    mp3_frame frame = mp3_frame_at(file, at);
    if (at + 4 + frame.size > file->source.size)
        return refuse(file, found, "is truncated");
    const uint64_t summary_at = at + 4 + frame.side_info_size;
    if (has_at(file, summary_at, "Xing") || has_at(file, summary_at, "Info")) {
        const uint8_t *summary = input_view(file, summary_at, 16);
        if (summary && (summary[7] & 3) == 3 && big32(summary + 12) > file->source.size)
            return refuse(file, found, "is truncated");
        if (summary && summary[7] & 1 && big32(summary + 8))
            return LUM_OK;
        at += frame.size;
    }
    for (; (frame = mp3_frame_at(file, at)).size; at += frame.size)
        found->frame_count += frame.sample_count;
    return at > file->source.size ? refuse(file, found, "is truncated") : LUM_OK;
}

lum_status probe_file(input *file, lum_format format, probe *found)
{
    if (format == LUM_FORMAT_MP3 && has_at(file, skip_tags(file), "fLaC"))
        format = LUM_FORMAT_FLAC;
    switch (format) {
    case LUM_FORMAT_WAV:
        found->format_name = "WAV";
        return probe_wav(file, found);
    case LUM_FORMAT_OGG:
        found->format_name = "Ogg";
        return probe_ogg(file, found);
    case LUM_FORMAT_MP3:
        found->format_name = "MP3";
        return probe_mp3(file, found);
    default:
        found->format_name = "FLAC";
        return LUM_OK;
    }
}
