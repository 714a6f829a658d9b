/* Finds and reads the file of preferences, and writes changes to it from a job.
 *
 * The job reads the file again and changes only the keys that this run has. So it loses nothing that an editor, or
 * another run of the game, has written meanwhile. */
#include "preferences/preferences_file.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/paths.h"
#include "base/value_parser.h"

#include <lumina/file.h>
#include <lumina/log.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_FILE_SIZE = 1 << 20,
    MAX_COMPLAINTS = 20,
};

typedef struct lum_preferences_edit {
    const char *section;
    char *key;
    const char *value; /* in the key's allocation; or NULL to remove it */
} edit;

static const lum_time write_period = LUM_MILLISECONDS(500); /* a slider changes its value in every frame */
static const lum_time disk_timeout = LUM_SECONDS(5);
static const char what[] = "the preferences";

/* A run that is scripted, or that has no player, must do the same on every machine. */
static bool is_played(const lum_engine *engine)
{
    const lum_options *options = &engine->options;
    return !options->headless && !options->offscreen && !options->fast && !options->ticks.given && !options->replay &&
           !options->check_rollback;
}

static void choose_path(lum_preferences_file *file, const lum_engine *engine)
{
    lum_text path = LUM_TEXT_IN(file->path);
    bool exists = true;
    if (engine->options.preferences) {
        lum_text_add_string(&path, engine->options.preferences);
    } else if ((file->is_default = is_played(engine))) {
        exists = lum_folder_add_user(&path, "XDG_CONFIG_HOME", ".config");
        lum_text_add_string(&path, "/lumina/");
        lum_path_add_name(&path, engine->name);
        lum_text_add_string(&path, ".ini");
    }
    file->path[exists && !path.cut ? path.length : 0] = '\0';
    if (!exists || path.cut)
        LUM_LOG_WARNING("preferences", "the preferences will not be kept: %s",
                        exists ? "the path is too long" : "neither XDG_CONFIG_HOME nor HOME gives a folder");
}

/* A file that does not exist is empty. Free both even if this fails. */
static lum_status read_document(const lum_preferences_file *file, lum_bytes *bytes, lum_ini_document *document)
{
    const lum_status status = lum_file_read_for(file->scheduler, file->path, MAX_FILE_SIZE, bytes, disk_timeout);
    if (status != LUM_OK)
        return status == LUM_ERROR_NOT_FOUND ? LUM_OK : status;
    if (lum_ini_parse(document, bytes->data, bytes->size) != LUM_OK)
        return lum_fail(lum_error_status(), "cannot read \"%s\": %s", file->path, lum_error_message());
    return LUM_OK;
}

static bool may_complain(lum_preferences_file *file)
{
    if (++file->complaints == MAX_COMPLAINTS + 1)
        LUM_LOG_WARNING("preferences", "%s: more lines are ignored", file->path);
    return file->complaints <= MAX_COMPLAINTS;
}

void lum_preferences_file_complain(lum_preferences_file *file, const lum_ini_line *line)
{
    if (may_complain(file))
        LUM_LOG_WARNING("preferences", "%s:%d: the line is ignored: %s", file->path, line->number, lum_error_message());
}

void lum_preferences_file_open(lum_preferences_file *file, const lum_engine *engine)
{
    lum_bytes bytes = { 0 };
    file->scheduler = engine->scheduler;
    choose_path(file, engine);
    if (*file->path && read_document(file, &bytes, &file->document) != LUM_OK) {
        LUM_LOG_WARNING("preferences", "the preferences have their defaults: %s", lum_error_message());
        lum_ini_free(&file->document);
    }
    lum_bytes_free(&bytes);
    LUM_FOR_EACH_INI_LINE(line, &file->document)
        if (line->flaw && may_complain(file))
            LUM_LOG_WARNING("preferences", "%s:%d: the line is ignored: %s", file->path, line->number, line->flaw);
}

void lum_preferences_file_list_unknown(lum_preferences_file *file)
{
    LUM_FOR_EACH_INI_LINE(line, &file->document)
        if (line->key && !line->is_known && may_complain(file))
            LUM_LOG_INFO("preferences", "%s:%d: the game has no \"%.100s\" in [%s]; the line is kept", file->path,
                         line->number, line->key, line->section);
}

/* It takes the place of an earlier edit of its key. On success the list owns it. */
static bool add_edit(lum_vector *edits, const edit *added)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(edits, edit); i++) {
        edit *earlier = &LUM_ITEMS(edits, edit)[i];
        if (strcmp(earlier->key, added->key) == 0 && strcmp(earlier->section, added->section) == 0) {
            free(earlier->key);
            *earlier = *added;
            return true;
        }
    }
    return lum_vector_append(edits, added, sizeof *added, what);
}

static void clear_edits(lum_vector *edits)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(edits, edit); i++)
        free(LUM_ITEMS(edits, edit)[i].key);
    edits->length = 0;
}

lum_status lum_preferences_file_set(lum_preferences_file *file, const char *section, const char *key, const char *value)
{
    if (lum_ini_set(&file->document, section, key, value) != LUM_OK)
        return lum_error_status();
    if (!*file->path)
        return LUM_OK;
    edit made = { section, .key = lum_allocate(1, strlen(key) + 1 + (value ? strlen(value) + 1 : 0), what) };
    if (!made.key)
        return lum_error_status();
    char *rest = stpcpy(made.key, key) + 1;
    made.value = value ? memcpy(rest, value, strlen(value)) : NULL;
    if (add_edit(&file->edits, &made))
        return LUM_OK;
    free(made.key);
    return lum_error_status();
}

/* What is not text cannot stay in the file, so a copy has it. The name follows from the contents, to replace no other.
 */
static lum_status keep_if_damaged(const lum_preferences_file *file, const lum_bytes *bytes)
{
    char path[PATH_MAX + 32];
    if (!bytes->size || !memchr(bytes->data, '\0', bytes->size))
        return LUM_OK;
    snprintf(path, sizeof path, "%s.%08" PRIx32 ".damaged", file->path,
             (uint32_t)lum_hash_bytes(bytes->data, bytes->size));
    if (lum_file_replace_for(file->scheduler, path, bytes->data, bytes->size, disk_timeout) != LUM_OK)
        return lum_error_status();
    LUM_LOG_WARNING("preferences", "%s is not all text, and has been copied to %s", file->path, path);
    return LUM_OK;
}

/* A failure here shows as that of the write. */
static void make_folder(const lum_preferences_file *file)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(lum_base_name(file->path) - file->path - 1), file->path);
    lum_folder_make(folder, LUM_FOLDER_PRIVATE);
}

static lum_status rewrite(const lum_preferences_file *file, lum_bytes *old, lum_ini_document *document,
                          lum_vector *fresh)
{
    if (read_document(file, old, document) != LUM_OK)
        return lum_error_status();
    for (size_t i = 0; i < LUM_ITEM_COUNT(&file->unwritten, edit); i++) {
        const edit *change = &LUM_ITEMS(&file->unwritten, edit)[i];
        if (lum_ini_set(document, change->section, change->key, change->value) != LUM_OK)
            return lum_error_status();
    }
    if (lum_ini_print(document, fresh) != LUM_OK || keep_if_damaged(file, old) != LUM_OK)
        return lum_error_status();
    if (fresh->length > MAX_FILE_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "\"%s\" would be past the limit of 1 MiB", file->path);
    if (file->is_default && !old->data)
        make_folder(file);
    return lum_file_replace_for(file->scheduler, file->path, fresh->bytes, fresh->length, disk_timeout);
}

/* After a failure the edits stay, for the next change or the end of the run. */
static lum_status write_edits(void *data)
{
    lum_preferences_file *file = data;
    lum_bytes old = { 0 };
    lum_ini_document document = { 0 };
    lum_vector fresh = { 0 };
    const bool has_failed = rewrite(file, &old, &document, &fresh) != LUM_OK;
    if (!has_failed)
        clear_edits(&file->unwritten);
    else if (!file->has_failed)
        LUM_LOG_WARNING("preferences", "the preferences cannot be kept: %s", lum_error_message());
    file->has_failed = has_failed;
    lum_bytes_free(&old);
    lum_ini_free(&document);
    lum_vector_free(&fresh);
    return LUM_OK;
}

static bool hand_over_edits(lum_preferences_file *file)
{
    if (!lum_vector_reserve(&file->unwritten, file->unwritten.length + file->edits.length, what))
        return false;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&file->edits, edit); i++)
        add_edit(&file->unwritten, &LUM_ITEMS(&file->edits, edit)[i]);
    file->edits.length = 0;
    return true;
}

void lum_preferences_file_write_soon(lum_preferences_file *file)
{
    if (!file->edits.length || !lum_counter_done(&file->writing) || lum_clock_now() < file->next_write ||
        !hand_over_edits(file))
        return;
    file->next_write = lum_deadline_after(write_period);
    lum_job_submit(file->scheduler, LUM_JOB(.name = "write the preferences", .run = write_edits, .data = file,
                                            .counter = &file->writing, .priority = LUM_PRIORITY_LOW));
}

void lum_preferences_file_flush(lum_preferences_file *file)
{
    lum_counter_wait(&file->writing);
    if (!hand_over_edits(file))
        LUM_LOG_WARNING("preferences", "the preferences cannot be kept: %s", lum_error_message());
    if (file->unwritten.length)
        write_edits(file);
}

void lum_preferences_file_free(lum_preferences_file *file)
{
    clear_edits(&file->edits);
    clear_edits(&file->unwritten);
    lum_vector_free(&file->edits);
    lum_vector_free(&file->unwritten);
    lum_ini_free(&file->document);
}
