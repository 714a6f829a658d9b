/* Opens and closes the GPU. For the main thread. May park. */
#pragma once

#include "render/shader_data.h"

#include <lumina/scheduler.h>

typedef struct lum_gpu_device {
    const lum_gpu_driver *driver;
    lum_gpu *gpu;
    lum_gpu_info info;
    uint64_t cache_hash; /* of the pipeline cache that it was opened with */
} lum_gpu_device;

/* The caller has filled the parts of `desc` that concern the window and validation. */
lum_status lum_gpu_device_open(lum_gpu_device *device, lum_scheduler *scheduler, lum_gpu_desc desc);
lum_status lum_gpu_device_close(const lum_gpu_device *device, lum_scheduler *scheduler, bool *has_given_up);

/* Adds to the caller's failure what the user can do about it. */
lum_status lum_gpu_explain_failure(void);
