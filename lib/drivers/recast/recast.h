/* What the files of the navigation driver share. */
#pragma once

#include "navigation/navigation_driver.h"

#include <memory>
#include <new>

namespace recast
{

inline const lum_driver_host *host;

/* What the libraries have allocated. They throw std::bad_alloc; see `start`. */
template <typename T, void (*release)(T *)> struct Releaser {
    void operator()(T *object) const
    {
        release(object);
    }
};
template <typename T, void (*release)(T *)> using Owned = std::unique_ptr<T, Releaser<T, release>>;

/* Gives NULL after lum_fail if `work` runs out. */
template <typename Work> auto unless_out_of_memory(Work work) -> decltype(work())
{
    try {
        return work();
    } catch (const std::bad_alloc &) {
        host->fail(LUM_ERROR_NO_MEMORY, "out of memory for a navigation mesh");
        return {};
    }
}

/* build_tile.cpp */
lum_status build_tile(const lum_tile_input *input, lum_tile_data *data);

/* search.cpp */
lum_nav_searcher *create_searcher();
void destroy_searcher(lum_nav_searcher *searcher);
void select_graph(lum_nav_searcher *searcher, const lum_nav_graph *graph);
lum_nav_point find_nearest(lum_nav_searcher *searcher, lum_vec3 point, lum_vec3 reach);
bool is_clear(lum_nav_searcher *searcher, lum_nav_point from, lum_vec3 to);
lum_corner_list find_path(lum_nav_searcher *searcher, lum_nav_point from, lum_nav_point to);

} // namespace recast
