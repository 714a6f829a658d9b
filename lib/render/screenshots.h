/* Screenshots, from their requests to their pixels and their files. For the render queue. */
#pragma once

#include "render/device.h"
#include "render/frame_plan.h"

/* One block, for free(). */
typedef struct lum_screenshot {
    uint64_t serial;
    lum_image_data image;
    uint8_t pixels[];
} lum_screenshot;

/* All zeroes is ready for use. */
typedef struct lum_screenshots {
    lum_vector pending;
    _Atomic(lum_screenshot *) latest; /* for the main thread to take */
} lum_screenshots;

/* Leaves `requests` empty. */
lum_status lum_screenshots_request(lum_screenshots *screenshots, lum_vector *requests);

/* Whether any is waiting for a frame. */
bool lum_screenshots_want_frame(const lum_screenshots *screenshots);

/* Adds the passes that read the image as it now is, for those that want it with or without the HUD. */
void lum_screenshots_plan(lum_screenshots *screenshots, lum_frame_plan *plan, lum_gpu_image *image, bool has_hud);

/* Those passes have been submitted, in the frame of that number. */
void lum_screenshots_commit(lum_screenshots *screenshots, uint64_t frame);

/* Delivers those whose frames have finished. LUM_ERROR_TIMEOUT means that some have not. */
lum_status lum_screenshots_deliver(lum_screenshots *screenshots, const lum_gpu_device *device, lum_render_jobs *jobs,
                                   uint64_t finished);
void lum_screenshots_free(lum_screenshots *screenshots, const lum_gpu_device *device);

/* Writes a PNG file. Any thread. May park. */
lum_status lum_screenshot_write(const lum_screenshot *screenshot, lum_scheduler *scheduler, const char *path);
