/* test-callback [OPTION...] LONG-FILE SHORT-FILE [misbehave]: a game that does everything to its sounds, with malloc
 * and the locks interposed. Its hook marks the callback's thread, and from then on each such call there is counted,
 * whether Lumina makes it or PipeWire. */
#include <lumina.h>

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static __thread bool in_callback;
static atomic_bool watching = true;
static _Atomic(const char *) culprit;
static _Atomic long blocks;

/* These run before a sanitizer has started. */
#ifdef __clang__
#define BARE __attribute__((disable_sanitizer_instrumentation, no_sanitize("address", "undefined")))
#else
#define BARE __attribute__((no_sanitize("address", "thread", "undefined")))
#endif

/* A sanitizer's version comes first, if there is one. */
#define INTERPOSE(result, name, parameters, arguments, real)                                       \
    result __interceptor_##name parameters __attribute__((weak));                                  \
    BARE result name parameters                                                                    \
    {                                                                                              \
        if (in_callback && watching)                                                               \
            culprit = #name;                                                                       \
        return (__interceptor_##name ? __interceptor_##name : (__typeof__(&name))(real))arguments; \
    }

#define INTERPOSE_ALLOCATOR(result, name, parameters, arguments) \
    result __libc_##name parameters;                             \
    INTERPOSE(result, name, parameters, arguments, __libc_##name)
#define INTERPOSE_CALL(name, parameters, arguments) INTERPOSE(int, name, parameters, arguments, dlsym(RTLD_NEXT, #name))

/* clang-format off */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
INTERPOSE_ALLOCATOR(void *, malloc, (size_t size), (size))
INTERPOSE_ALLOCATOR(void *, calloc, (size_t count, size_t size), (count, size))
INTERPOSE_ALLOCATOR(void *, realloc, (void *memory, size_t size), (memory, size))
INTERPOSE_ALLOCATOR(void, free, (void *memory), (memory))
INTERPOSE(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), dlsym(RTLD_NEXT, "aligned_alloc"))
INTERPOSE_CALL(pthread_mutex_lock, (pthread_mutex_t *mutex), (mutex))
INTERPOSE_CALL(pthread_mutex_trylock, (pthread_mutex_t *mutex), (mutex))
INTERPOSE_CALL(pthread_rwlock_rdlock, (pthread_rwlock_t *lock), (lock))
INTERPOSE_CALL(pthread_rwlock_wrlock, (pthread_rwlock_t *lock), (lock))
INTERPOSE_CALL(pthread_spin_lock, (pthread_spinlock_t *lock), (lock))
INTERPOSE_CALL(sem_wait, (sem_t *semaphore), (semaphore))
INTERPOSE_CALL(nanosleep, (const struct timespec *time, struct timespec *left), (time, left))
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
/* clang-format on */

static void mark_thread(const lum_audio_block *block)
{
    in_callback = true;
    if (++blocks == 20 && block->data) {
        void *volatile memory = malloc(1);
        free(memory);
    }
}

static lum_status meddle(lum_batch *batch)
{
    static lum_entity voices[300], music;
    lum_engine *engine = batch->engine;
    lum_random random = lum_world_random(batch->world, 0);
    const lum_asset effect = lum_asset_load(engine, lum_engine_argument(engine, 1));
    for (int i = 0; i < 10; i++) {
        const uint64_t bits = lum_random_bits(&random);
        lum_entity *voice = &voices[(batch->tick * 10 + i) % 300];
        lum_voice_stop(engine, *voice, bits & 1 ? 0.1f : 0);
        *voice =
            lum_sound_play(engine, LUM_PLAY(.sound = effect, .pitch = 0.5f + (bits >> 8 & 3) / 2.0f,
                                            .delay = bits & 2 ? 0.05 : 0, .flags = bits & 4 ? LUM_VOICE_LOOPING : 0));
        lum_voice_set_pan(engine, voices[(bits >> 16) % 300], (bits >> 40 & 7) / 8.0f);
    }
    if (batch->tick == 1)
        music = lum_sound_play(
            engine, LUM_PLAY(.sound = lum_asset_load(engine, lum_engine_argument(engine, 0)), .bus = LUM_BUS_MUSIC));
    if (batch->tick % 20 == 0)
        lum_voice_seek(engine, music, batch->tick % 11);
    lum_bus_set_low_pass(engine, LUM_BUS_EFFECTS, batch->tick % 16 * 100);
    lum_bus_set_reverb(engine, LUM_BUS_MUSIC, 0.5f);

    /* PipeWire may allocate as it takes the stream down. */
    if (batch->tick >= 90 && blocks >= 500) {
        watching = false;
        lum_engine_quit(engine, 0);
    }
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    lum_bus_add(engine,
                LUM_BUS(.name = "master", .process = mark_thread, .data = (void *)lum_engine_argument(engine, 2)));
    return lum_system_add(lum_engine_world(engine),
                          LUM_SYSTEM(.name = "meddle", .run = meddle, .flags = LUM_SYSTEM_MAIN_THREAD));
}

int main(int count, char **words)
{
    static const lum_module module = { sizeof module, LUM_ABI_VERSION, "callback", declare, NULL, NULL };
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = count, .argv = words, .module = &module));
    const int status = lum_engine_run(engine);
    lum_engine_destroy(engine);
    printf("the callback has called %s\n", culprit ? culprit : "nothing");
    return status;
}
