/* Reads and writes the cache's files. Each ends with a hash, since a GPU's driver may trust whatever it is given. */
#include "render/disk_cache.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/paths.h"

#include <lumina/log.h>

#include <limits.h>
#include <stdlib.h>

enum {
    LARGEST_FILE = 64 << 20
};

static bool find_path(char path[PATH_MAX], const char *name)
{
    lum_text text = lum_text_in(path, PATH_MAX);
    const bool has_home = lum_folder_add_user(&text, "XDG_CACHE_HOME", ".cache");
    lum_text_add_string(&text, "/lumina/");
    lum_text_add_string(&text, name);
    lum_text_string(&text);
    return has_home && !text.cut;
}

static uint64_t seal_of(uint64_t key, const void *bytes, size_t size)
{
    return lum_hash_step(key, lum_hash_bytes(bytes, size));
}

void lum_disk_cache_read(lum_scheduler *scheduler, const char *name, uint64_t key, lum_bytes *bytes)
{
    char path[PATH_MAX];
    *bytes = (lum_bytes){ 0 };
    if (!find_path(path, name) || lum_file_read_for(scheduler, path, LARGEST_FILE, bytes, LUM_SECONDS(2)) != LUM_OK)
        return;
    const size_t size = bytes->size - sizeof key;
    if (bytes->size > sizeof key &&
        memcmp(bytes->data + size, &(uint64_t){ seal_of(key, bytes->data, size) }, sizeof key) == 0)
        bytes->size = size;
    else
        lum_bytes_free(bytes);
}

static void make_folders(char *path)
{
    char *slash = strrchr(path, '/');
    *slash = '\0';
    lum_folder_make(path, LUM_FOLDER_PRIVATE);
    *slash = '/';
}

void lum_disk_cache_write(lum_scheduler *scheduler, const char *name, uint64_t key, const void *bytes, size_t size)
{
    char path[PATH_MAX];
    char *sealed = find_path(path, name) ? lum_allocate(1, size + sizeof key, "a file of the cache") : NULL;
    if (!sealed)
        return;
    memcpy(mempcpy(sealed, bytes, size), &(uint64_t){ seal_of(key, bytes, size) }, sizeof key);
    make_folders(path);
    if (lum_file_replace(scheduler, path, sealed, size + sizeof key) != LUM_OK)
        LUM_LOG_DEBUG("render", "the cache does not keep %s: %s", name, lum_error_message());
    free(sealed);
}
