/* Opens and closes the GPU, with the pipeline cache that it keeps on the disk. */
#include "render/device.h"

#include "base/hash.h"
#include "base/thread.h"
#include "render/disk_cache.h"

#include <stdlib.h>

static const char cache_name[] = "pipelines";

static lum_driver vulkan = LUM_DRIVER("vulkan", lum_gpu_driver, LUM_GPU_VERSION);

static lum_status start_thread(pthread_t *thread, const char *name, void (*run)(void *), void *data)
{
    return lum_thread_start(thread, name, LUM_UNPINNED, run, data);
}

lum_status lum_gpu_device_open(lum_gpu_device *device, lum_scheduler *scheduler, lum_gpu_desc desc)
{
    if (!(device->driver = lum_driver_load(&vulkan)))
        return lum_error_status();
    lum_bytes cache;
    lum_disk_cache_read(scheduler, cache_name, 0, &cache);
    device->cache_hash = cache.size ? lum_hash_bytes(cache.data, cache.size) : 0;
    desc.cache = cache.data;
    desc.cache_size = cache.size;
    desc.sets[0] = (lum_gpu_set_layout){ LUM_VIEW_BUFFERS, LUM_VIEW_TEXTURES };
    desc.sets[1] = (lum_gpu_set_layout){ 1, LUM_MAP_COUNT + LUM_MAX_SHADER_MAPS };
    desc.start_thread = start_thread;
    device->gpu = device->driver->open(&desc, &device->info);
    lum_bytes_free(&cache);
    return device->gpu ? LUM_OK : lum_error_status();
}

lum_status lum_gpu_device_close(const lum_gpu_device *device, lum_scheduler *scheduler, bool *has_given_up)
{
    size_t size = 0;
    void *cache = device->driver->save_cache(device->gpu, &size);
    if (cache && lum_hash_bytes(cache, size) != device->cache_hash)
        lum_disk_cache_write(scheduler, cache_name, 0, cache, size);
    free(cache);
    return device->driver->close(device->gpu, has_given_up);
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
