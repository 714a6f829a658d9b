/* Writes and reads the entries of a replay.
 *
 * An entry is a word with its kind and size, its contents, and a check of both. A snapshot has a checksum of its own,
 * so the check stops after its header. */
#include "replay/replay_file.h"

#include "log/safe_write.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    FIRST_PIECE = 64 * 1024,
};

static const char magic[8] = "\x89LUMREP\n";

static uint32_t check_of(uint64_t word, const void *contents)
{
    const size_t size = word >> 8;
    const size_t covered = (word & 0xff) == LUM_REPLAY_FILE_SNAPSHOT ? LUM_MIN(size, sizeof(lum_save_header)) : size;
    return (uint32_t)lum_hash_step(lum_hash_bytes(contents, covered), word);
}

void lum_replay_file_put_header(lum_writer *writer)
{
    lum_put(writer, magic, sizeof magic);
    lum_put_u64(writer, LUM_REPLAY_VERSION);
}

size_t lum_replay_file_begin_entry(lum_writer *writer)
{
    lum_put_u64(writer, 0);
    return writer->bytes->length;
}

void lum_replay_file_end_entry(lum_writer *writer, size_t start, lum_replay_file_kind kind)
{
    if (writer->failed)
        return;
    const uint64_t word = (writer->bytes->length - start) << 8 | kind;
    memcpy(writer->bytes->bytes + start - sizeof word, &word, sizeof word);
    lum_put_u32(writer, check_of(word, writer->bytes->bytes + start));
}

int lum_replay_file_write(int descriptor, const void *bytes, size_t size)
{
    lum_output output = { .descriptor = descriptor, .regular = true };
    return lum_output_write(&output, bytes, size) == size ? 0 : output.error;
}

int lum_replay_file_write_snapshot(int descriptor, const lum_snapshot *snapshot)
{
    const struct {
        uint64_t word;
        lum_save_header header;
    } head = { snapshot->bytes.length << 8 | LUM_REPLAY_FILE_SNAPSHOT, lum_snapshot_header(snapshot) };
    const uint32_t check = check_of(head.word, &head.header);
    int error = lum_replay_file_write(descriptor, &head, sizeof head);
    error = error ? error
                  : lum_replay_file_write(descriptor, snapshot->bytes.bytes + sizeof head.header, head.header.length);
    return error ? error : lum_replay_file_write(descriptor, &check, sizeof check);
}

int lum_replay_file_write_fault(int descriptor, const lum_fault *fault)
{
    const uint64_t word = sizeof *fault << 8 | LUM_REPLAY_FILE_FAULT;
    const uint32_t check = check_of(word, fault);
    int error = lum_replay_file_write(descriptor, &word, sizeof word);
    error = error ? error : lum_replay_file_write(descriptor, fault, sizeof *fault);
    return error ? error : lum_replay_file_write(descriptor, &check, sizeof check);
}

static lum_status read_header(lum_replay_file *replay_file)
{
    struct {
        char magic[8];
        uint64_t version;
    } header;
    const size_t size = fread(&header, 1, sizeof header, replay_file->file);
    if (ferror(replay_file->file))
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
    replay_file->version = header.version;
    replay_file->offset = sizeof header;
    return LUM_OK;
}

/* Room grows with what has really come, so a damaged size costs no memory. */
static lum_status read_contents(lum_replay_file *replay_file, size_t size)
{
    lum_vector *contents = &replay_file->contents;
    for (contents->length = 0; contents->length < size && !feof(replay_file->file) && !ferror(replay_file->file);) {
        const size_t piece = LUM_MIN(size - contents->length, contents->length + FIRST_PIECE);
        if (!lum_vector_reserve(contents, contents->length + piece, "a replay"))
            return lum_error_status();
        contents->length += fread(contents->bytes + contents->length, 1, piece, replay_file->file);
    }
    return LUM_OK;
}

lum_status lum_replay_file_read(lum_replay_file *replay_file)
{
    uint64_t word = 0;
    uint32_t check;
    replay_file->kind = LUM_REPLAY_FILE_END;
    if (!replay_file->offset && read_header(replay_file) != LUM_OK)
        return lum_error_status();
    replay_file->start = replay_file->offset;
    const size_t begun = fread(&word, 1, sizeof word, replay_file->file), size = word >> 8;
    if (read_contents(replay_file, size + sizeof check) != LUM_OK)
        return lum_error_status();
    if (ferror(replay_file->file))
        return lum_fail_errno(errno, "it cannot be read");
    if (replay_file->contents.length < size + sizeof check) {
        replay_file->is_cut_off |= begun > 0;
        return LUM_OK;
    }
    replay_file->contents.length = size;
    memcpy(&check, replay_file->contents.bytes + size, sizeof check);
    if (check != check_of(word, replay_file->contents.bytes) || !(word & 0xff) || (word & 0xff) > LUM_REPLAY_FILE_FAULT)
        return lum_fail(LUM_ERROR_INVALID, "it is damaged, in the entry at byte %" PRIu64, replay_file->offset);
    replay_file->kind = (lum_replay_file_kind)(word & 0xff);
    replay_file->offset += sizeof word + size + sizeof check;
    return LUM_OK;
}

bool lum_replay_file_is_at_end(lum_replay_file *replay_file)
{
    return ungetc(getc(replay_file->file), replay_file->file) == EOF;
}

lum_status lum_replay_file_seek(lum_replay_file *replay_file, uint64_t offset)
{
    if (fseeko(replay_file->file, (off_t)offset, SEEK_SET) != 0)
        return lum_fail_errno(errno, "it cannot be read again");
    replay_file->offset = offset;
    return LUM_OK;
}

uint64_t lum_replay_file_count_ticks(const lum_replay_file *replay_file, uint64_t offset)
{
    uint64_t count = 0;
    for (uint64_t word; pread(fileno(replay_file->file), &word, sizeof word, (off_t)offset) == sizeof word && word;
         offset += sizeof word + (word >> 8) + sizeof(uint32_t))
        count += (word & 0xff) == LUM_REPLAY_FILE_TICK;
    return count;
}

void lum_replay_file_close(lum_replay_file *replay_file)
{
    if (replay_file->file)
        fclose(replay_file->file);
    lum_vector_free(&replay_file->contents);
}
