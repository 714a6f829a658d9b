/* Serves the macros of component.h. LUM_MASK_(type) points to a value whose padding is zero and whose members are not,
 * by which a declaration tells padding from a member that it leaves out. It is NULL where the compiler cannot say. */
#ifndef LUMINA_MASK_H
#define LUMINA_MASK_H

#include <lumina/api.h>

#if defined(__clang_analyzer__) || (!defined(__clang__) && __GNUC__ < 11)
#define LUM_MASK_(type) NULL

/* gcc clears padding on request. Before 12.5 and 13.4 it loses its place after a long array of structs, unless that is
 * within a union. The C++ function is static, or a reloaded module would share the mask of its former self. */
#elif !defined(__clang__) && defined(__cplusplus)
template <typename T> static const void *lum_mask_of_()
{
    union wrapper {
        T value;
    };
    static __thread struct {
        alignas(T) char bytes[sizeof(T)];
    } mask;
    wrapper *whole = static_cast<wrapper *>(__builtin_memset(&mask, 0xff, sizeof mask));
    __builtin_clear_padding(whole);
    return whole;
}
#define LUM_MASK_(type) lum_mask_of_<type>()

#elif !defined(__clang__)
#define LUM_MASK_(type)                                           \
    __extension__({                                               \
        static __thread union {                                   \
            type value;                                           \
        } lum_mask_;                                              \
        __builtin_memset((void *)&lum_mask_, 0xff, sizeof(type)); \
        __builtin_clear_padding(&lum_mask_);                      \
        &lum_mask_;                                               \
    })

/* clang does not, so the mask is a static that is initialized with ones. In C++ each member gets a {1}, and their
 * number is the greatest that compiles. */
#elif defined(__cplusplus)
#include <type_traits>
#include <utility>

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"
template <size_t> struct lum_one_ {
    template <typename T, std::enable_if_t<std::is_arithmetic<T>::value || std::is_enum<T>::value, int> = 0>
    constexpr operator T() const
    {
        return static_cast<T>(true);
    }
    template <typename T> constexpr operator T *() const
    {
        return nullptr;
    }
};

template <typename T, size_t... i>
static auto lum_mask_with_(std::index_sequence<i...>, long) -> decltype(T{ { lum_one_<i>() }... }, (const void *)0)
{
    static const T mask{ { lum_one_<i>() }... };
    return &mask;
}

/* Another member follows, which takes no 1. */
template <typename T, size_t... i>
static auto lum_mask_with_(std::index_sequence<i...>, int) -> decltype(T{ { lum_one_<i>() }..., {} }, nullptr)
{
    return nullptr;
}

template <typename T, size_t count> static const void *lum_mask_from_(long)
{
    return lum_mask_with_<T>(std::make_index_sequence<count>(), 0);
}

template <typename T, size_t count, typename = std::enable_if_t<(count < 256)>,
          typename = decltype(lum_mask_with_<T>(std::make_index_sequence<count + 1>(), 0))>
static const void *lum_mask_from_(int)
{
    return lum_mask_from_<T, count + 1>(0);
}

template <typename T> static const void *lum_mask_of_(std::true_type)
{
    return lum_mask_from_<T, 0>(0);
}

template <typename T> static const void *lum_mask_of_(std::false_type)
{
    return nullptr;
}
#pragma clang diagnostic pop
#define LUM_MASK_(type) lum_mask_of_<type>(std::integral_constant<bool, __is_aggregate(type)>())

/* In C there is a 1 for each scalar that the largest type can have, and the compiler passes over the rest. */
#else
/* clang-format off */
#define LUM_16_TIMES_(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, \
    __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define LUM_4K_ONES_() LUM_16_TIMES_(LUM_16_TIMES_(LUM_16_TIMES_(1)))
#define LUM_16K_ONES_ LUM_4K_ONES_(), LUM_4K_ONES_(), LUM_4K_ONES_(), LUM_4K_ONES_()
#define LUM_MASK_(type) \
    __extension__({ \
        _Pragma("clang diagnostic push") \
        _Pragma("clang diagnostic ignored \"-Weverything\"") \
        static const type lum_mask_ = { LUM_16K_ONES_, LUM_16K_ONES_, LUM_16K_ONES_, LUM_16K_ONES_ }; \
        _Pragma("clang diagnostic pop") \
        &lum_mask_; \
    })
/* clang-format on */
#endif

#endif
