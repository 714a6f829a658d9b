/* Opens the GPU, and loads and saves its pipeline cache.
 *
 * The cache only saves time, so no trouble with it is more than a line in the debug log. It ends with a hash, since a
 * driver may trust whatever it is given. */
#include "render/device.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/paths.h"

#include <lumina/file.h>
#include <lumina/log.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LARGEST_CACHE = 64 << 20
};

static lum_driver vulkan = LUM_DRIVER("vulkan", lum_gpu_driver, LUM_GPU_VERSION);

static bool find_cache(char path[PATH_MAX])
{
    lum_text text = lum_text_in(path, PATH_MAX);
    const bool has_home = lum_folder_add_user(&text, "XDG_CACHE_HOME", ".cache");
    lum_text_add_string(&text, "/lumina/pipelines");
    lum_text_string(&text);
    return has_home && !text.cut;
}

static void read_cache(lum_scheduler *scheduler, lum_bytes *bytes, lum_gpu_desc *desc)
{
    char path[PATH_MAX];
    uint64_t hash;
    if (!find_cache(path) || lum_file_read_for(scheduler, path, LARGEST_CACHE, bytes, LUM_SECONDS(2)) != LUM_OK ||
        bytes->size <= sizeof hash)
        return;
    const size_t size = bytes->size - sizeof hash;
    memcpy(&hash, bytes->data + size, sizeof hash);
    if (hash != lum_hash_bytes(bytes->data, size))
        return;
    desc->cache = bytes->data;
    desc->cache_size = size;
}

static void make_folders(char *path)
{
    char *slash = strrchr(path, '/');
    *slash = '\0';
    lum_folder_make(path, LUM_FOLDER_PRIVATE);
    *slash = '/';
}

static void write_cache(const lum_gpu_resources *library, lum_scheduler *scheduler, const lum_gpu_desc *read)
{
    char path[PATH_MAX];
    size_t size = 0;
    char *bytes = find_cache(path) ? library->driver->save_cache(library->gpu, &size) : NULL;
    char *longer = bytes ? lum_reallocate(bytes, 1, size + sizeof(uint64_t), "the pipeline cache") : NULL;
    if (longer && (size != read->cache_size || !read->cache || memcmp(longer, read->cache, size) != 0)) {
        memcpy(longer + size, &(uint64_t){ lum_hash_bytes(longer, size) }, sizeof(uint64_t));
        make_folders(path);
        if (lum_file_replace(scheduler, path, longer, size + sizeof(uint64_t)) != LUM_OK)
            LUM_LOG_DEBUG("render", "the pipeline cache is not kept: %s", lum_error_message());
    }
    free(longer ? longer : bytes);
}

lum_status lum_gpu_open(lum_gpu_resources *library, lum_scheduler *scheduler, lum_gpu_desc *desc, lum_gpu_info *info)
{
    if (!(library->driver = lum_driver_load(&vulkan)))
        return lum_error_status();
    lum_bytes cache = { 0 };
    read_cache(scheduler, &cache, desc);
    desc->call_unpinned = lum_driver_call_unpinned;
    if ((library->gpu = library->driver->open(desc, info)))
        write_cache(library, scheduler, desc);
    lum_bytes_free(&cache);
    return library->gpu ? LUM_OK : lum_error_status();
}

lum_status lum_gpu_explain_failure(void)
{
    const lum_status status = lum_error_status();
    const char *cure = status == LUM_ERROR_NOT_FOUND
                           ? "install a Vulkan driver (on Debian, mesa-vulkan-drivers), or run with --headless"
                       : status == LUM_ERROR_CLOSED
                           ? "the GPU may have been reset, so start again, or run with --headless"
                           : "try a smaller --size, or run with --headless";
    return lum_fail(status, "cannot draw: %s; %s", lum_error_message(), cure);
}
