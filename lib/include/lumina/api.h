/* What every public header needs: linkage, descriptors, the version, and the C++ runtime. */
#ifndef LUMINA_API_H
#define LUMINA_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LUM_API __attribute__((visibility("default")))
#define LUM_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

/* LUM_DESC gives a pointer to a descriptor with its size set and every field not named zero, which means "the
 * default". In C++ the fields must be named in order, and the descriptor lives to the end of the full expression. */
#ifdef __cplusplus
#define LUM_BEGIN_DECLS extern "C" {
#define LUM_END_DECLS }
template <typename T> constexpr const T *lum_temporary_address_(const T &value)
{
    return &value;
}
#define LUM_DESC(type, ...) (lum_temporary_address_(type{ .size = sizeof(type), __VA_ARGS__ }))
template <typename T, size_t length> constexpr const T *lum_temporary_array_(const T (&values)[length])
{
    return values;
}
template <typename T, size_t length> char (&lum_array_measure_(const T (&values)[length]))[length];
#define LUM_ARRAY_(type, ...) lum_temporary_array_<type>({ __VA_ARGS__ })
#define LUM_LENGTH_(type, ...) sizeof(lum_array_measure_<type>({ __VA_ARGS__ }))
#define LUM_HANDLE_(type, number) (type{ number })
#else
#define LUM_BEGIN_DECLS
#define LUM_END_DECLS
#define LUM_DESC(type, ...) (&(const type){ .size = sizeof(type), __VA_ARGS__ })
#define LUM_ARRAY_(type, ...) ((const type[]){ __VA_ARGS__ })
#define LUM_LENGTH_(type, ...) (sizeof LUM_ARRAY_(type, __VA_ARGS__) / sizeof(type))
#define LUM_HANDLE_(type, number) ((type){ number })
#endif

LUM_BEGIN_DECLS

typedef struct lum_engine lum_engine;

/* Returns the running library's version, such as "1.1.0", in static storage. Any thread. */
LUM_API const char *lum_version(void);

/* A C++ runtime's __cxa_get_globals. */
typedef void *lum_cxx_runtime(void);

/* While a runtime is added, each job has its own exceptions in it. The calls are counted, and accept NULL. Any thread.
 * C++ that includes this header needs neither. See lum_cxx_runtime_add(3). */
LUM_API void lum_cxx_runtime_add(lum_cxx_runtime *runtime);
LUM_API void lum_cxx_runtime_remove(lum_cxx_runtime *runtime);

#ifdef __cplusplus
/* The references are weak, so that a file need link neither a C++ runtime nor Lumina because of them. */
static void *lum_own_runtime_(void) __attribute__((weakref("__cxa_get_globals")));
static void lum_add_runtime_(lum_cxx_runtime *) __attribute__((weakref("lum_cxx_runtime_add")));
static void lum_remove_runtime_(lum_cxx_runtime *) __attribute__((weakref("lum_cxx_runtime_remove")));

/* The priority puts these outside the lives of static objects. */
__attribute__((constructor(101))) static void lum_on_load_(void)
{
    if (lum_add_runtime_)
        lum_add_runtime_(lum_own_runtime_);
}

__attribute__((destructor(101))) static void lum_on_unload_(void)
{
    if (lum_remove_runtime_)
        lum_remove_runtime_(lum_own_runtime_);
}
#endif

LUM_END_DECLS

#endif
