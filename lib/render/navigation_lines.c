/* Puts the outline of navigation, which is a layer beneath drawing, into the draw list. */
#include "navigation/navigation.h"

#include <lumina/draw.h>
#include <lumina/navigation.h>

static void draw_line(void *engine, lum_vec3 from, lum_vec3 to, lum_color color)
{
    lum_draw_line(engine, from, to, color);
}

lum_status lum_nav_draw(lum_engine *engine)
{
    return lum_navigation_outline(engine, __func__, draw_line, engine);
}
