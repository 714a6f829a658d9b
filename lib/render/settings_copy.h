/* Copying the cameras, lights, effects, emitters, the environment and the sky. The main thread, while no system runs.
 */
#pragma once

#include "render/proxy_copy.h"

/* From all tables of the world that `rows` has, and of its local world. */
lum_status lum_copy_setting(lum_view_settings *setting, lum_rows rows);
