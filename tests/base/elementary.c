/* The elementary functions: their exact bits, which replays and peers rely on, and their accuracy. */
#include "base/hash.h"

#include "support/test.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>

/* It takes one argument or two. */
typedef struct function {
    const char *name;
    uint64_t float_hash, double_hash;
    float (*float_1)(float), (*float_2)(float, float);
    double (*double_1)(double), (*double_2)(double, double);
    long double (*reference_1)(long double), (*reference_2)(long double, long double);
} function;

#define FUNCTION(name, arity, ...)                                                              \
    {                                                                                           \
#name, __VA_ARGS__, .float_##arity = lum_##name, .double_##arity = lum_##name##_double, \
                            .reference_##arity = name##l                                        \
    }

static const function functions[] = {
    FUNCTION(sin, 1, 0x77f4204fa5bb4eec, 0x3dfc83002bb9dbdf),
    FUNCTION(cos, 1, 0x99cc7c2f0967c0a7, 0x8df54c8985337f36),
    FUNCTION(tan, 1, 0x61a2aab91e60599d, 0xf53d63c9ae1e0910),
    FUNCTION(asin, 1, 0xeb3a26206f55c51e, 0x16ccf04e66e5f7aa),
    FUNCTION(acos, 1, 0xb6081e611bc59dd8, 0xba794ad7606b40e5),
    FUNCTION(atan, 1, 0x38573eba4da7be55, 0xe0f75534a2d241b2),
    FUNCTION(atan2, 2, 0x85e63eea59277e85, 0x04947cf2bb1b45e1),
    FUNCTION(sinh, 1, 0xd5787c8611ccab56, 0xd7c2010070942dbe),
    FUNCTION(cosh, 1, 0x67033aaafefb2d55, 0x017382d92439a18f),
    FUNCTION(tanh, 1, 0x12656adc8cada211, 0xc5b3437d0978de06),
    FUNCTION(exp, 1, 0x1b43b37cc7a2737c, 0x1002bf25c47f3215),
    FUNCTION(exp2, 1, 0xacd99f0ed3f27189, 0x70de32f10e3617f6),
    FUNCTION(log, 1, 0xd48bf65fabbdced4, 0xcefb37a2b18c22d9),
    FUNCTION(log2, 1, 0x865e3b2fe14b0f39, 0x5d36be232c388e12),
    FUNCTION(log10, 1, 0x529ff2db3c47bccf, 0x0188a5af7f04bf9c),
    FUNCTION(pow, 2, 0x69d684bd1b90ec0c, 0xcdc06024bd247725),
    FUNCTION(cbrt, 1, 0x76ba492ba1e9f1ac, 0xbad3d655ea6da087),
    FUNCTION(hypot, 2, 0x6358feeb402a1f22, 0x515736d0c959e54d),
};

static const double specials[] = { 0, 1, 2, 3, 0.5, 10, 27, LUM_PI, FLT_TRUE_MIN, FLT_MIN, FLT_MAX, INFINITY, NAN };

enum {
    FUNCTION_COUNT = sizeof functions / sizeof *functions,
    SIGNED_SPECIALS = 2 * sizeof specials / sizeof *specials,
    SPECIAL_PAIRS = SIGNED_SPECIALS * SIGNED_SPECIALS,
    INPUTS = 30000
};

static double special(size_t index)
{
    return index % 2 ? -specials[index / 2] : specials[index / 2];
}

/* Every pair of special values comes first. The rest are by turns near 1, of an ordinary size, and any float. */
static double argument(size_t input, size_t place)
{
    if (input < SPECIAL_PAIRS)
        return special(place ? input / SIGNED_SPECIALS : input % SIGNED_SPECIALS);
    const uint64_t bits = lum_hash_step(place, input);
    float any;
    memcpy(&any, &bits, sizeof any);
    return input % 3 == 2 ? any : (double)(int64_t)bits * (input % 3 ? 0x1p-56 : 0x1p-62);
}

static float as_float(const function *tested, size_t input)
{
    const float a = (float)argument(input, 0), b = (float)argument(input, 1);
    return tested->float_1 ? tested->float_1(a) : tested->float_2(a, b);
}

static double as_double(const function *tested, size_t input)
{
    const double a = argument(input, 0), b = argument(input, 1);
    return tested->double_1 ? tested->double_1(a) : tested->double_2(a, b);
}

/* `digits` is the precision of the result's type, and `least` its smallest number above zero. */
static void require_near(const function *tested, double a, double b, double result, int digits, double least,
                         long double ulps)
{
    const long double exact = tested->reference_1 ? tested->reference_1(a) : tested->reference_2(a, b);
    const double rounded = digits == FLT_MANT_DIG ? (float)exact : (double)exact;
    bool is_near = isnan(exact) ? isnan(result) : result == rounded && !signbit(result) == !signbit(rounded);
    if (!is_near && isfinite(exact) && exact != 0)
        is_near = fabsl(result - exact) <= ulps * fmaxl(ldexpl(1, ilogbl(exact) + 1 - digits), least);
    if (!is_near)
        ck_abort_msg("%s of %a and %a is %a, not %La", tested->name, a, b, result, exact);
}

TEST_EACH(results_have_the_known_bits, FUNCTION_COUNT)
{
    const function *tested = &functions[_i];
    lum_hasher floats = { 0 }, doubles = { 0 };
    for (size_t input = 0; input < INPUTS; input++) {
        lum_hasher_add(&floats, &(float){ as_float(tested, input) }, sizeof(float));
        lum_hasher_add(&doubles, &(double){ as_double(tested, input) }, sizeof(double));
    }
    if (lum_hasher_result(&floats) != tested->float_hash || lum_hasher_result(&doubles) != tested->double_hash)
        ck_abort_msg("%s has the hashes 0x%016" PRIx64 ", 0x%016" PRIx64, tested->name, lum_hasher_result(&floats),
                     lum_hasher_result(&doubles));
}

TEST_EACH(floats_are_correctly_rounded_and_doubles_are_within_an_ulp, FUNCTION_COUNT)
{
    const function *tested = &functions[_i];
    for (size_t input = 0; input < INPUTS; input++) {
        const double a = argument(input, 0), b = argument(input, 1);
        require_near(tested, (float)a, (float)b, as_float(tested, input), FLT_MANT_DIG, FLT_TRUE_MIN, 0.5L + 1e-8L);
        require_near(tested, a, b, as_double(tested, input), DBL_MANT_DIG, DBL_TRUE_MIN, 1);
    }
}

TEST(nan_is_positive_and_errno_is_left_alone)
{
    errno = 0;
    for (const function *tested = functions; tested < functions + FUNCTION_COUNT; tested++) {
        for (size_t input = 0; input < SPECIAL_PAIRS; input++) {
            REQUIRE(!isnan(as_float(tested, input)) || !signbit(as_float(tested, input)));
            REQUIRE(!isnan(as_double(tested, input)) || !signbit(as_double(tested, input)));
        }
    }
    REQUIRE_EQUAL(errno, 0);
}

TEST(min_max_and_clamp_choose_among_zeros_and_nan_by_position)
{
    const volatile float zero = 0, minus_zero = -0.0f, nan = NAN;
    REQUIRE(lum_min(1, 2) == 1 && lum_min(2, 1) == 1 && lum_max(1, 2) == 2 && lum_max(2, 1) == 2);
    REQUIRE(signbit(lum_min(zero, minus_zero)) && !signbit(lum_min(minus_zero, zero)));
    REQUIRE(signbit(lum_max(zero, minus_zero)) && !signbit(lum_max(minus_zero, zero)));
    REQUIRE(lum_min(nan, 1) == 1 && lum_max(nan, 1) == 1 && isnan(lum_min(1, nan)) && isnan(lum_max(1, nan)));
    REQUIRE(!signbit(lum_clamp(minus_zero, zero, 1)) && signbit(lum_clamp(zero, -1, minus_zero)));
    REQUIRE(lum_clamp(nan, 2, 3) == 2);
}
