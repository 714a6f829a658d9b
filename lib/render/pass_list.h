/* A frame as a list of passes over targets, while it is being built.
 *
 * The first failure is kept, and the calls after it go on harmlessly, so only the end of the frame has to check. */
#pragma once

#include "base/status.h"
#include "base/vector.h"
#include "render/shader_data.h"

/* All but the first two start as zeroes. The vectors keep their memory from frame to frame. */
typedef struct lum_pass_list {
    const lum_gpu_driver *driver;
    lum_gpu *gpu;
    lum_vector passes, draws, states, bindings;
    lum_vector targets; /* that passes draw into, which are reused within a frame and from one to the next */
    lum_error failure;
    lum_gpu_image no_target;
} lum_pass_list;

/* After the driver's `begin`, as are the rest. */
void lum_pass_list_begin(lum_pass_list *list);
void lum_pass_list_free(lum_pass_list *list);

/* Unless `has_succeeded`, keeps the caller's failure. Returns it as it is. */
bool lum_pass_list_check(lum_pass_list *list, bool has_succeeded);

/* It stays the caller's until it is given back, or the frame ends. Never NULL. The second accepts NULL. */
lum_gpu_image *lum_pass_list_take_target(lum_pass_list *list, lum_gpu_image desc);
void lum_pass_list_give_back(lum_pass_list *list, const lum_gpu_image *target);

/* Memory for this frame. After a failure the span has no buffer. */
lum_gpu_span lum_pass_list_reserve(lum_pass_list *list, size_t size);
lum_gpu_span lum_pass_list_upload(lum_pass_list *list, const void *bytes, size_t size);

/* Each returns the index that a draw is to have. */
uint32_t lum_pass_list_add_bindings(lum_pass_list *list, const lum_gpu_bindings *bindings);
uint32_t lum_pass_list_add_state(lum_pass_list *list, lum_gpu_rectangle viewport, lum_gpu_rectangle scissor,
                                 lum_gpu_constants constants);

/* A draw goes to the pass that was added last. One that has no pipeline or no instances is left out, and gives false.
 */
void lum_pass_list_add_pass(lum_pass_list *list, lum_gpu_pass pass);
bool lum_pass_list_add_draw(lum_pass_list *list, const lum_gpu_draw *draw);

/* Whether the pass that was added last is. */
bool lum_pass_list_is_encoded(const lum_pass_list *list);

/* It points into the list. */
lum_gpu_frame lum_pass_list_frame(const lum_pass_list *list);

static inline lum_gpu_rectangle lum_whole_of(const lum_gpu_image *image)
{
    return (lum_gpu_rectangle){ 0, 0, image->width, image->height };
}

static inline lum_gpu_span lum_span_from(lum_gpu_span span, size_t offset)
{
    return (lum_gpu_span){ span.buffer, span.offset + offset, span.size - offset };
}

static inline lum_gpu_texture lum_clamped(lum_gpu_image *image, lum_gpu_sampling sampling, lum_filter filter)
{
    return (lum_gpu_texture){ image, (uint8_t)sampling, (uint8_t)filter, LUM_WRAP_CLAMP, LUM_WRAP_CLAMP };
}
