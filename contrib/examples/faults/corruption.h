/* The fault whose cause and crash lie far apart. */
#pragma once

#include <lumina.h>

lum_status corruption_declare(lum_engine *engine);
lum_status corruption_start(lum_engine *engine);
