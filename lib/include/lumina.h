/* The whole public API of Lumina. lumina(7) is the map. */
#ifndef LUMINA_H
#define LUMINA_H

#include <lumina/api.h>
#include <lumina/assert.h>
#include <lumina/asset.h>
#include <lumina/buffer.h>
#include <lumina/bus.h>
#include <lumina/clock.h>
#include <lumina/component.h>
#include <lumina/control.h>
#include <lumina/draw.h>
#include <lumina/engine.h>
#include <lumina/entity.h>
#include <lumina/file.h>
#include <lumina/future.h>
#include <lumina/graph.h>
#include <lumina/input.h>
#include <lumina/job.h>
#include <lumina/log.h>
#include <lumina/math.h>
#include <lumina/media.h>
#include <lumina/parallel.h>
#include <lumina/perception.h>
#include <lumina/queue.h>
#include <lumina/random.h>
#include <lumina/render.h>
#include <lumina/resource.h>
#include <lumina/scene.h>
#include <lumina/scheduler.h>
#include <lumina/serial.h>
#include <lumina/snapshot.h>
#include <lumina/space.h>
#include <lumina/status.h>
#include <lumina/sync.h>
#include <lumina/system.h>
#include <lumina/trace.h>
#include <lumina/ui.h>
#include <lumina/voice.h>
#include <lumina/watchdog.h>
#include <lumina/window.h>
#include <lumina/world.h>

#endif
