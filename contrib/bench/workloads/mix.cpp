/* A block of 256 looping voices. Lumina's is a whole frame of an engine whose tick is one block long, so it includes
 * the voices' system and the writing of the file. */
#include "contestant.h"

#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alext.h>

#include <cmath>

namespace bench
{
namespace
{

constexpr int voices = 256, source_rate = 44100, output_rate = 48000, block = 256;
constexpr int warm_up = 200, blocks = 1500;
constexpr float gain = 1.0f / 64;

std::vector<float> tone_of(int voice)
{
    std::vector<float> samples(source_rate);
    for (int i = 0; i < source_rate; i++)
        samples[i] =
            0.5f * std::sin(2 * LUM_PI * static_cast<float>(i * (200 + 7 * voice) % source_rate) / source_rate);
    return samples;
}

float pan_of(int voice)
{
    return static_cast<float>(voice) / (voices - 1) * 2 - 1;
}

/* The two pan differently, so this only tells a mix of all the voices from a much smaller one. */
void require_level(double rms)
{
    require_equal("whether the mix is as loud as it should be", rms > 0.04 && rms < 0.1, true);
}

lum_asset sounds[voices];
lum_time first_block, last_block;

lum_status note_end_of_frame(lum_batch *batch)
{
    if (batch->tick == warm_up)
        first_block = lum_clock_now();
    if (batch->tick < warm_up + blocks)
        return LUM_OK;
    last_block = lum_clock_now();
    lum_bus_meter meter = { sizeof meter };
    lum_audio_statistics statistics = { sizeof statistics };
    require_ok(lum_bus_get_meter(batch->engine, LUM_BUS_MASTER, &meter));
    require_ok(lum_audio_get_statistics(batch->engine, &statistics));
    require_equal("the number of voices", statistics.voices, voices);
    require_level(meter.rms);
    return LUM_OK;
}

lum_status declare(lum_engine *engine)
{
    for (int i = 0; i < voices; i++)
        sounds[i] = lum_asset_create(
            engine, LUM_ASSET(.name = std::to_string(i).c_str(),
                              .sound = LUM_SOUND_DATA(.rate = source_rate, .channel_count = 1,
                                                      .frame_count = source_rate, .samples = tone_of(i).data())));
    return lum_system_add(lum_engine_world(engine),
                          LUM_SYSTEM(.name = "stopwatch", .run = note_end_of_frame, .stage = LUM_STAGE_FRAME_END));
}

lum_status start(lum_engine *engine)
{
    for (int i = 0; i < voices; i++)
        lum_sound_play(engine,
                       LUM_PLAY(.sound = sounds[i], .gain = gain, .pan = pan_of(i), .flags = LUM_VOICE_LOOPING));
    return LUM_OK;
}

double lumina()
{
    run_engine({ sizeof(lum_module), LUM_ABI_VERSION, "mix", declare, start },
               { "--fast", "--workers=0", "--audio-out=/dev/null", "--tick-rate=187.5",
                 "--ticks=" + std::to_string(warm_up + blocks) });
    return static_cast<double>(last_block - first_block) / blocks / 1e3;
}

ALint linear_resampler()
{
    for (ALint i = 0; i < alGetInteger(AL_NUM_RESAMPLERS_SOFT); i++)
        if (std::string(alGetStringiSOFT(AL_RESAMPLER_NAME_SOFT, i)) == "Linear")
            return i;
    throw std::runtime_error("OpenAL Soft has no linear resampler");
}

void add_source(int voice)
{
    std::vector<int16_t> samples;
    for (const float sample : tone_of(voice))
        samples.push_back(static_cast<int16_t>(sample * INT16_MAX));
    ALuint buffer, source;
    alGenBuffers(1, &buffer);
    alBufferData(buffer, AL_FORMAT_MONO16, samples.data(), source_rate * sizeof(int16_t), source_rate);
    alGenSources(1, &source);
    alSourcei(source, AL_BUFFER, static_cast<ALint>(buffer));
    alSourcei(source, AL_LOOPING, AL_TRUE);
    alSourcei(source, AL_SOURCE_RESAMPLER_SOFT, linear_resampler());
    alSourcef(source, AL_GAIN, gain);
    alSource3f(source, AL_POSITION, pan_of(voice), 0, -std::sqrt(1 - pan_of(voice) * pan_of(voice)));
    alSourcePlay(source);
}

/* With no HRTF, no effects and no limiter. */
double openal()
{
    /* clang-format off */
    const ALCint attributes[] = {
        ALC_FREQUENCY, output_rate, ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT, ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT,
        ALC_MONO_SOURCES, voices, ALC_MAX_AUXILIARY_SENDS, 0, ALC_HRTF_SOFT, ALC_FALSE,
        ALC_OUTPUT_LIMITER_SOFT, ALC_FALSE, 0,
    };
    /* clang-format on */
    ALCdevice *device = alcLoopbackOpenDeviceSOFT(nullptr);
    ALCcontext *context = device ? alcCreateContext(device, attributes) : nullptr;
    require_equal("whether OpenAL Soft has started", context && alcMakeContextCurrent(context), true);
    for (int i = 0; i < voices; i++)
        add_source(i);
    require_equal("OpenAL's error", alGetError(), AL_NO_ERROR);

    std::vector<float> out(2 * output_rate);
    const double seconds = seconds_each(warm_up, blocks, [&] { alcRenderSamplesSOFT(device, out.data(), block); });
    alcRenderSamplesSOFT(device, out.data(), output_rate);
    double energy = 0;
    for (const float sample : out)
        energy += sample * sample;
    require_level(std::sqrt(energy / static_cast<double>(out.size())));
    alcMakeContextCurrent(nullptr);
    alcDestroyContext(context);
    alcCloseDevice(device);
    return seconds * 1e6;
}

const Workload workload("mix", "us", { "openal", 0.6 }, { { "lumina", lumina }, { "openal", openal } });

} // namespace
} // namespace bench
