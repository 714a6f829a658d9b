/* gallery [STOP [PANORAMA]]: a courtyard at dusk that shows what the renderer can do. */
#include "gallery.h"

#include <stdlib.h>

static lum_status declare(lum_engine *engine)
{
    const char *panorama = lum_engine_argument(engine, 0) ? lum_engine_argument(engine, 1) : NULL;
    const lum_texture monitor = lum_texture_create(engine, LUM_TEXTURE(.name = "monitor", .width = 320, .height = 200));
    const float daylight_as_dusk = 0.3f;
    const lum_sky sky = panorama ? (lum_sky){ lum_asset_load(engine, panorama), .intensity = daylight_as_dusk }
                                 : (lum_sky){ .image = make_sky(engine) };
    if (declare_exhibits(engine, sky, monitor) != LUM_OK)
        return lum_error_status();
    return declare_cameras(engine, monitor);
}

static lum_status start(lum_engine *engine)
{
    const char *stop = lum_engine_argument(engine, 0);
    lum_world *world = lum_engine_world(engine);
    spawn_exhibits(world);
    spawn_cameras(lum_world_local(world), stop ? strtoul(stop, NULL, 10) - 1 : 0);
    return LUM_OK;
}

LUM_MODULE(.name = "gallery", .declare = declare, .start = start);
