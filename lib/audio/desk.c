/* A bus comes after its parent in the table, so the mixer needs no other order, and there can be no cycle. */
#include "audio/audio.h"

#include "base/descriptor.h"
#include "base/hash.h"

#include <inttypes.h>
#include <string.h>

enum {
    MASTER,
    MUSIC
};

static const char *const built_in[] = { "master", "music", "effects", "voice" };

static lum_bus handle_of(const char *name)
{
    for (size_t i = 0; i < LUM_COUNT_OF(built_in); i++)
        if (strcmp(name, built_in[i]) == 0)
            return (lum_bus){ i + 1 };
    return (lum_bus){ lum_hash_string(name) | UINT64_C(1) << 63 };
}

static void append(lum_desk *desk, const char *name)
{
    lum_desk_bus *bus = &desk->buses[atomic_load(&desk->count)];
    *bus = (lum_desk_bus){ .handle = handle_of(name), .gain = 1, .changed = true };
    memcpy(bus->name, name, strlen(name));
    atomic_fetch_add(&desk->count, 1);
}

void lum_desk_init(lum_desk *desk)
{
    *desk = (lum_desk){ .decay = 1.5f, .damping = 0.5f, .room_changed = true };
    for (size_t i = 0; i < LUM_COUNT_OF(built_in); i++)
        append(desk, built_in[i]);
}

int lum_desk_find(const lum_desk *desk, lum_bus bus)
{
    for (int i = (int)atomic_load(&desk->count); i--;)
        if (desk->buses[i].handle.id == bus.id)
            return i;
    return -1;
}

int lum_desk_require(const lum_desk *desk, lum_bus bus, const char *function)
{
    const int index = lum_desk_find(desk, bus);
    if (index < 0)
        lum_fail(LUM_ERROR_NOT_FOUND, "%s: no bus has the handle %#" PRIx64, function, bus.id);
    return index;
}

bool lum_desk_is_music(const lum_desk *desk, uint32_t index)
{
    while (index > MUSIC)
        index = desk->buses[index].parent;
    return index == MUSIC;
}

/* The flag is lowered before the values are read, so a change that comes meanwhile raises it again. */
void lum_desk_send(lum_desk *desk, lum_mixer *mixer)
{
    for (uint32_t i = 0; i < atomic_load(&desk->count); i++) {
        lum_desk_bus *bus = &desk->buses[i];
        if (!atomic_load(&bus->changed) || !atomic_exchange(&bus->changed, false))
            continue;
        const lum_strip_settings settings = {
            bus->muted ? 0 : bus->gain, bus->cutoff, bus->send, bus->parent, bus->process, bus->data
        };
        if (!lum_mixer_send(mixer, &(lum_mixer_command){ .verb = LUM_MIXER_SET_BUS, .index = i, .bus = settings })) {
            atomic_store(&bus->changed, true);
            return;
        }
    }
    if (atomic_exchange(&desk->room_changed, false) &&
        !lum_mixer_send(mixer,
                        &(lum_mixer_command){ .verb = LUM_MIXER_SET_ROOM, .room = { desk->decay, desk->damping } }))
        atomic_store(&desk->room_changed, true);
}

void lum_desk_set_aside(lum_desk *desk, lum_desk *former)
{
    *former = *desk;
    for (uint32_t i = 0; i < atomic_load(&desk->count); i++) {
        desk->buses[i].process = NULL;
        atomic_store(&desk->buses[i].changed, true);
    }
}

void lum_desk_put_back(lum_desk *desk, const lum_desk *former)
{
    *desk = *former;
}

static lum_status add(lum_desk *desk, const lum_bus_desc *desc)
{
    if (!desc->name || !*desc->name || strlen(desc->name) >= LUM_BUS_NAME_SIZE)
        return lum_fail(LUM_ERROR_INVALID, "a bus needs a .name of 1 to %d bytes", LUM_BUS_NAME_SIZE - 1);
    const int parent = desc->parent.id ? lum_desk_require(desk, desc->parent, "lum_bus_add") : MASTER;
    int index = lum_desk_find(desk, handle_of(desc->name));
    if (parent < 0)
        return lum_error_status();
    if (index >= 0 && parent >= index && desc->parent.id)
        return lum_fail(LUM_ERROR_INVALID, "bus \"%s\" cannot feed \"%s\": a parent must be added before its child",
                        desc->name, desk->buses[parent].name);
    if (index < 0) {
        if ((index = (int)atomic_load(&desk->count)) == LUM_MAX_BUSES)
            return lum_fail(LUM_ERROR_LIMIT, "cannot add bus \"%s\": the limit is %d buses", desc->name, LUM_MAX_BUSES);
        append(desk, desc->name);
    }
    lum_desk_bus *bus = &desk->buses[index];
    bus->parent = (uint32_t)parent;
    bus->process = desc->process;
    bus->data = desc->data;
    atomic_store(&bus->changed, true);
    return LUM_OK;
}

lum_bus lum_bus_add(lum_engine *engine, const lum_bus_desc *desc)
{
    lum_bus_desc own;
    lum_audio *audio = lum_engine_audio(engine, __func__);
    if (!audio || lum_assets_require_declaring(audio->assets, __func__) != LUM_OK ||
        LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK || add(&audio->desk, &own) != LUM_OK)
        return (lum_bus){ 0 };
    return handle_of(own.name);
}

/* Returns NULL after lum_fail. */
static lum_desk_bus *require_bus(lum_engine *engine, lum_bus bus, const char *function)
{
    lum_audio *audio = lum_engine_audio(engine, function);
    const int index = audio ? lum_desk_require(&audio->desk, bus, function) : -1;
    return index < 0 ? NULL : &audio->desk.buses[index];
}

static lum_status set(lum_desk_bus *bus, _Atomic float *setting, float value)
{
    if (atomic_exchange(setting, value) != value)
        atomic_store(&bus->changed, true);
    return LUM_OK;
}

lum_status lum_bus_set_gain(lum_engine *engine, lum_bus bus, float gain)
{
    lum_desk_bus *own = require_bus(engine, bus, __func__);
    return own && LUM_WITHIN(gain, 0, LUM_MAX_GAIN) ? set(own, &own->gain, gain) : lum_error_status();
}

lum_status lum_bus_set_low_pass(lum_engine *engine, lum_bus bus, float hertz)
{
    lum_desk_bus *own = require_bus(engine, bus, __func__);
    return own && (hertz == 0 || LUM_WITHIN(hertz, 10, 100000)) ? set(own, &own->cutoff, hertz) : lum_error_status();
}

lum_status lum_bus_set_reverb(lum_engine *engine, lum_bus bus, float send)
{
    lum_desk_bus *own = require_bus(engine, bus, __func__);
    return own && LUM_WITHIN(send, 0, 1) ? set(own, &own->send, send) : lum_error_status();
}

lum_status lum_bus_set_muted(lum_engine *engine, lum_bus bus, bool muted)
{
    lum_desk_bus *own = require_bus(engine, bus, __func__);
    if (own && atomic_exchange(&own->muted, muted) != muted)
        atomic_store(&own->changed, true);
    return own ? LUM_OK : lum_error_status();
}

lum_status lum_audio_set_room(lum_engine *engine, float decay, float damping)
{
    lum_audio *audio = lum_engine_audio(engine, __func__);
    if (!audio || !LUM_WITHIN(decay, 0.1f, 30) || !LUM_WITHIN(damping, 0, 1))
        return lum_error_status();
    const bool new_decay = atomic_exchange(&audio->desk.decay, decay) != decay;
    if (atomic_exchange(&audio->desk.damping, damping) != damping || new_decay)
        atomic_store(&audio->desk.room_changed, true);
    return LUM_OK;
}
