/* Opens the GPU, with the pipeline cache that it keeps on the disk. For the main thread. May park. */
#pragma once

#include "render/gpu_resources.h"

/* Sets the library's `driver` and `gpu`. */
lum_status lum_gpu_open(lum_gpu_resources *library, lum_scheduler *scheduler, lum_gpu_desc *desc, lum_gpu_info *info);

/* Adds to the caller's failure what the user can do about it. */
lum_status lum_gpu_explain_failure(void);
