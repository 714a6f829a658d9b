/* The whole public API of Lumina. lumina(7) is the map. */
#ifndef LUMINA_H
#define LUMINA_H

#include <lumina/api.h>
#include <lumina/clock.h>
#include <lumina/log.h>
#include <lumina/status.h>
#include <lumina/trace.h>

#endif
