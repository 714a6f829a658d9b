/* Adds buses, sets their gains and filters, and sends the changes to the mixer.
 *
 * A bus comes after its parent in the table, so the mixer needs no other order, and there can be no cycle. */
#include "audio/audio.h"

#include "base/hash.h"
#include "base/sized_struct.h"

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

static void append(lum_buses *buses, const char *name)
{
    lum_bus_settings *bus = &buses->buses[atomic_load(&buses->count)];
    *bus = (lum_bus_settings){ .handle = handle_of(name), .gain = 1, .mute_gain = 1, .volume = 1, .changed = true };
    memcpy(bus->name, name, strlen(name));
    atomic_fetch_add(&buses->count, 1);
}

void lum_buses_init(lum_buses *buses)
{
    *buses = (lum_buses){ .decay = 1.5f, .damping = 0.5f, .room_changed = true };
    for (size_t i = 0; i < LUM_COUNT_OF(built_in); i++)
        append(buses, built_in[i]);
}

int lum_buses_find(const lum_buses *buses, lum_bus bus)
{
    for (int i = (int)atomic_load(&buses->count); i--;)
        if (buses->buses[i].handle.id == bus.id)
            return i;
    return -1;
}

int lum_buses_require(const lum_buses *buses, lum_bus bus, const char *function)
{
    const int index = lum_buses_find(buses, bus);
    if (index < 0)
        lum_fail(LUM_ERROR_NOT_FOUND, "%s: no bus has the handle %#" PRIx64, function, bus.id);
    return index;
}

bool lum_buses_is_music(const lum_buses *buses, uint32_t index)
{
    while (index > MUSIC)
        index = buses->buses[index].parent;
    return index == MUSIC;
}

void lum_buses_set_volume(lum_buses *buses, uint32_t index, float volume)
{
    if (atomic_exchange(&buses->buses[index].volume, volume) != volume)
        atomic_store(&buses->buses[index].changed, true);
}

/* The flag is lowered before the values are read, so a change that comes meanwhile raises it again. */
void lum_buses_send(lum_buses *buses, lum_mixer *mixer)
{
    for (uint32_t i = 0; i < atomic_load(&buses->count); i++) {
        lum_bus_settings *bus = &buses->buses[i];
        if (!atomic_load(&bus->changed) || !atomic_exchange(&bus->changed, false))
            continue;
        const lum_mixer_bus_settings settings = {
            bus->gain * bus->mute_gain * bus->volume, bus->cutoff, bus->send, bus->parent, bus->process, bus->data
        };
        if (!lum_mixer_send(mixer, &(lum_mixer_command){ .verb = LUM_MIXER_SET_BUS, .index = i, .bus = settings })) {
            atomic_store(&bus->changed, true);
            return;
        }
    }
    if (atomic_exchange(&buses->room_changed, false) &&
        !lum_mixer_send(mixer,
                        &(lum_mixer_command){ .verb = LUM_MIXER_SET_ROOM, .room = { buses->decay, buses->damping } }))
        atomic_store(&buses->room_changed, true);
}

void lum_buses_set_aside(lum_buses *buses, lum_buses *former)
{
    *former = *buses;
    for (uint32_t i = 0; i < atomic_load(&buses->count); i++) {
        buses->buses[i].process = NULL;
        atomic_store(&buses->buses[i].changed, true);
    }
}

void lum_buses_put_back(lum_buses *buses, const lum_buses *former)
{
    *buses = *former;
}

static lum_status add(lum_buses *buses, const lum_bus_desc *desc)
{
    if (!desc->name || !*desc->name || strlen(desc->name) >= LUM_BUS_NAME_SIZE)
        return lum_fail(LUM_ERROR_INVALID, "a bus needs a .name of 1 to %d bytes", LUM_BUS_NAME_SIZE - 1);
    const int parent = desc->parent.id ? lum_buses_require(buses, desc->parent, "lum_bus_add") : MASTER;
    int index = lum_buses_find(buses, handle_of(desc->name));
    if (parent < 0)
        return lum_error_status();
    if (index >= 0 && parent >= index && desc->parent.id)
        return lum_fail(LUM_ERROR_INVALID, "bus \"%s\" cannot feed \"%s\": a parent must be added before its child",
                        desc->name, buses->buses[parent].name);
    if (index < 0) {
        if ((index = (int)atomic_load(&buses->count)) == LUM_MAX_BUSES)
            return lum_fail(LUM_ERROR_LIMIT, "cannot add bus \"%s\": the limit is %d buses", desc->name, LUM_MAX_BUSES);
        append(buses, desc->name);
    }
    lum_bus_settings *bus = &buses->buses[index];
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
        LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK || add(&audio->buses, &own) != LUM_OK)
        return (lum_bus){ 0 };
    return handle_of(own.name);
}

/* Returns NULL after lum_fail. */
static lum_bus_settings *require_bus(lum_engine *engine, lum_bus bus, const char *function)
{
    lum_audio *audio = lum_engine_audio(engine, function);
    const int index = audio ? lum_buses_require(&audio->buses, bus, function) : -1;
    return index < 0 ? NULL : &audio->buses.buses[index];
}

typedef struct setting_change {
    _Atomic float *setting;
    float value;
    atomic_bool *changed;
} setting_change;

static lum_status apply_change(lum_engine *engine, const lum_effect *effect)
{
    (void)engine;
    const setting_change *change = effect->arguments;
    if (atomic_exchange(change->setting, change->value) != change->value)
        atomic_store(change->changed, true);
    return LUM_OK;
}

static lum_status set(lum_engine *engine, setting_change change)
{
    return lum_effect_emit(engine, &(lum_effect){ apply_change, LUM_EFFECT_ARGUMENTS(change) });
}

lum_status lum_bus_set_gain(lum_engine *engine, lum_bus bus, float gain)
{
    lum_bus_settings *own = require_bus(engine, bus, __func__);
    if (!own || !LUM_WITHIN(gain, 0, LUM_MAX_GAIN))
        return lum_error_status();
    return set(engine, (setting_change){ &own->gain, gain, &own->changed });
}

lum_status lum_bus_set_low_pass(lum_engine *engine, lum_bus bus, float hertz)
{
    lum_bus_settings *own = require_bus(engine, bus, __func__);
    if (!own || (hertz != 0 && !LUM_WITHIN(hertz, 10, 100000)))
        return lum_error_status();
    return set(engine, (setting_change){ &own->cutoff, hertz, &own->changed });
}

lum_status lum_bus_set_reverb(lum_engine *engine, lum_bus bus, float send)
{
    lum_bus_settings *own = require_bus(engine, bus, __func__);
    if (!own || !LUM_WITHIN(send, 0, 1))
        return lum_error_status();
    return set(engine, (setting_change){ &own->send, send, &own->changed });
}

lum_status lum_bus_set_muted(lum_engine *engine, lum_bus bus, bool muted)
{
    lum_bus_settings *own = require_bus(engine, bus, __func__);
    return own ? set(engine, (setting_change){ &own->mute_gain, muted ? 0 : 1, &own->changed }) : lum_error_status();
}

lum_status lum_audio_set_room(lum_engine *engine, float decay, float damping)
{
    lum_audio *audio = lum_engine_audio(engine, __func__);
    if (!audio || !LUM_WITHIN(decay, 0.1f, 30) || !LUM_WITHIN(damping, 0, 1))
        return lum_error_status();
    lum_buses *buses = &audio->buses;
    const lum_status status = set(engine, (setting_change){ &buses->decay, decay, &buses->room_changed });
    return status == LUM_OK ? set(engine, (setting_change){ &buses->damping, damping, &buses->room_changed }) : status;
}
