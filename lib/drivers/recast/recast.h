/* What the two halves of the navigation driver share. */
#pragma once

#include "navigation/navigation_driver.h"

#include <memory>

namespace recast
{

extern const lum_driver_host *host;

/* What the libraries have allocated. They throw std::bad_alloc; see `start`. */
template <typename T, void (*release)(T *)> struct Releaser {
    void operator()(T *object) const
    {
        release(object);
    }
};
template <typename T, void (*release)(T *)> using Owned = std::unique_ptr<T, Releaser<T, release>>;

lum_status build_tile(const lum_tile_input *input, lum_tile_data *data);

} // namespace recast
