/* The system that fills LUM_PERCEPTION. */
#pragma once

#include <lumina/perception.h>
#include <lumina/system.h>

lum_status lum_perceive(lum_batch *batch);
