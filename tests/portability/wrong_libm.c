/* A math library for LD_PRELOAD, whose inexact functions are all wrong in their last bit. It writes a line to stderr
 * for each call that comes from Bullet. */
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static void note_caller(const char *function, const void *address)
{
    Dl_info caller;
    if (!dladdr(address, &caller))
        return;
    if (strstr(caller.dli_fname, "libBullet") || strstr(caller.dli_fname, "libLinearMath"))
        fprintf(stderr, "Bullet calls %s\n", function);
}

static float spoil_float(float right)
{
    return isnormal(right) ? nextafterf(right, 0) : right;
}

static double spoil_double(double right)
{
    return isnormal(right) ? nextafter(right, 0) : right;
}

/* The long double functions are still the real ones. */
#define WRONG(type, name, parameters, right)             \
    type name parameters                                 \
    {                                                    \
        note_caller(#name, __builtin_return_address(0)); \
        return spoil_##type((type)(right));              \
    }

#define UNARY(name) WRONG(float, name##f, (float x), name##l(x)) WRONG(double, name, (double x), name##l(x))
#define BINARY(name) \
    WRONG(float, name##f, (float x, float y), name##l(x, y)) WRONG(double, name, (double x, double y), name##l(x, y))

UNARY(sin)
UNARY(cos)
UNARY(tan)
UNARY(asin)
UNARY(acos)
UNARY(atan)
UNARY(sinh)
UNARY(cosh)
UNARY(tanh)
UNARY(exp)
UNARY(exp2)
UNARY(expm1)
UNARY(log)
UNARY(log2)
UNARY(log10)
UNARY(log1p)
UNARY(cbrt)
BINARY(atan2)
BINARY(pow)
BINARY(hypot)

void sincosf(float x, float *sine, float *cosine)
{
    note_caller("sincosf", __builtin_return_address(0));
    *sine = sinf(x);
    *cosine = cosf(x);
}

void sincos(double x, double *sine, double *cosine)
{
    note_caller("sincos", __builtin_return_address(0));
    *sine = sin(x);
    *cosine = cos(x);
}
