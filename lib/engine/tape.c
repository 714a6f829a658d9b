/* An entry is a word with its kind and size, its contents, and a check of both. A snapshot has a checksum of its own,
 * so the check stops after its header. */
#include "engine/tape.h"

#include "log/output.h"

#include <errno.h>
#include <inttypes.h>

enum {
    FIRST_PIECE = 64 * 1024,
};

static const char magic[8] = "\x89LUMREP\n";

static uint32_t check_of(uint64_t word, const void *contents)
{
    const size_t size = word >> 8;
    const size_t covered = (word & 0xff) == LUM_TAPE_SNAPSHOT ? LUM_MIN(size, sizeof(lum_save_header)) : size;
    return (uint32_t)lum_hash_step(lum_hash_bytes(contents, covered), word);
}

void lum_tape_put_header(lum_writer *writer)
{
    lum_put(writer, magic, sizeof magic);
    lum_put_u64(writer, LUM_REPLAY_VERSION);
}

size_t lum_tape_begin_entry(lum_writer *writer)
{
    lum_put_u64(writer, 0);
    return writer->bytes->length;
}

void lum_tape_end_entry(lum_writer *writer, size_t start, lum_tape_kind kind)
{
    if (writer->failed)
        return;
    const uint64_t word = (writer->bytes->length - start) << 8 | kind;
    memcpy(writer->bytes->bytes + start - sizeof word, &word, sizeof word);
    lum_put_u32(writer, check_of(word, writer->bytes->bytes + start));
}

int lum_tape_write(int descriptor, const void *bytes, size_t size)
{
    lum_output output = { .descriptor = descriptor, .regular = true };
    return lum_output_write(&output, bytes, size) == size ? 0 : output.error;
}

int lum_tape_write_snapshot(int descriptor, const lum_snapshot *snapshot)
{
    const struct {
        uint64_t word;
        lum_save_header header;
    } head = { snapshot->bytes.length << 8 | LUM_TAPE_SNAPSHOT, lum_snapshot_header(snapshot) };
    const uint32_t check = check_of(head.word, &head.header);
    int error = lum_tape_write(descriptor, &head, sizeof head);
    error = error ? error : lum_tape_write(descriptor, snapshot->bytes.bytes + sizeof head.header, head.header.length);
    return error ? error : lum_tape_write(descriptor, &check, sizeof check);
}

static lum_status read_header(lum_tape *tape)
{
    struct {
        char magic[8];
        uint64_t version;
    } header;
    const size_t size = fread(&header, 1, sizeof header, tape->file);
    if (ferror(tape->file))
        return lum_fail_errno(errno, "it cannot be read");
    if (!size || memcmp(header.magic, magic, LUM_MIN(size, sizeof magic)) != 0)
        return lum_fail(LUM_ERROR_INVALID, size ? "it is not a Lumina replay" : "it is empty");
    if (size < sizeof header)
        return lum_fail(LUM_ERROR_INVALID, "it is truncated, within its header");
    if (!header.version || header.version > LUM_REPLAY_VERSION)
        return lum_fail(LUM_ERROR_INVALID,
                        "it is damaged or from a later Lumina: its format is version %" PRIu64
                        ", and this one reads up to %d",
                        header.version, LUM_REPLAY_VERSION);
    tape->version = header.version;
    tape->offset = sizeof header;
    return LUM_OK;
}

/* Room grows with what has really come, so a damaged size costs no memory. */
static lum_status read_contents(lum_tape *tape, size_t size)
{
    lum_vector *contents = &tape->contents;
    for (contents->length = 0; contents->length < size && !feof(tape->file) && !ferror(tape->file);) {
        const size_t piece = LUM_MIN(size - contents->length, contents->length + FIRST_PIECE);
        if (!lum_vector_reserve(contents, contents->length + piece, "a replay"))
            return lum_error_status();
        contents->length += fread(contents->bytes + contents->length, 1, piece, tape->file);
    }
    return LUM_OK;
}

lum_status lum_tape_read(lum_tape *tape)
{
    uint64_t word = 0;
    uint32_t check;
    tape->kind = LUM_TAPE_END;
    if (!tape->offset && read_header(tape) != LUM_OK)
        return lum_error_status();
    const size_t begun = fread(&word, 1, sizeof word, tape->file), size = word >> 8;
    if (read_contents(tape, size + sizeof check) != LUM_OK)
        return lum_error_status();
    if (ferror(tape->file))
        return lum_fail_errno(errno, "it cannot be read");
    if (tape->contents.length < size + sizeof check) {
        tape->is_cut_off |= begun > 0;
        return LUM_OK;
    }
    tape->contents.length = size;
    memcpy(&check, tape->contents.bytes + size, sizeof check);
    if (check != check_of(word, tape->contents.bytes) || !(word & 0xff) || (word & 0xff) > LUM_TAPE_HASH)
        return lum_fail(LUM_ERROR_INVALID, "it is damaged, in the entry at byte %" PRIu64, tape->offset);
    tape->kind = (lum_tape_kind)(word & 0xff);
    tape->offset += sizeof word + size + sizeof check;
    return LUM_OK;
}
