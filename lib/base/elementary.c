/* Elementary functions whose results depend on neither the C library nor the processor.
 *
 * SLEEF's "cinz" functions give the same bits on every architecture, and the "purec" ones among them use only IEEE
 * 754's basic operations, with no fused multiply-add and no dispatch.
 *
 * A float is computed as a double and then rounded. That is about as fast as SLEEF's float functions of 1 ULP, or
 * faster, and nearly always gives the correctly rounded result, which no change to SLEEF's polynomials can move. */
#include <lumina/math.h>

#include <sleef.h>

/* The sign and payload of a NaN depend on the processor. */
static double with_fixed_nan(double result)
{
    return isnan(result) ? (double)NAN : result;
}

float lum_sin(float angle)
{
    return (float)with_fixed_nan(Sleef_cinz_sind1_u35purec(angle));
}

float lum_cos(float angle)
{
    return (float)with_fixed_nan(Sleef_cinz_cosd1_u35purec(angle));
}

float lum_tan(float angle)
{
    return (float)with_fixed_nan(Sleef_cinz_tand1_u35purec(angle));
}

float lum_asin(float x)
{
    return (float)with_fixed_nan(Sleef_cinz_asind1_u35purec(x));
}

float lum_acos(float x)
{
    return (float)with_fixed_nan(Sleef_cinz_acosd1_u35purec(x));
}

float lum_atan(float x)
{
    return (float)with_fixed_nan(Sleef_cinz_atand1_u35purec(x));
}

float lum_atan2(float y, float x)
{
    return (float)with_fixed_nan(Sleef_cinz_atan2d1_u35purec(y, x));
}

float lum_sinh(float x)
{
    return (float)with_fixed_nan(Sleef_cinz_sinhd1_u35purec(x));
}

float lum_cosh(float x)
{
    return (float)with_fixed_nan(Sleef_cinz_coshd1_u35purec(x));
}

float lum_tanh(float x)
{
    return (float)with_fixed_nan(Sleef_cinz_tanhd1_u35purec(x));
}

float lum_exp(float x)
{
    return (float)with_fixed_nan(Sleef_cinz_expd1_u10purec(x));
}

float lum_exp2(float x)
{
    return (float)with_fixed_nan(Sleef_cinz_exp2d1_u10purec(x));
}

float lum_log(float x)
{
    return (float)with_fixed_nan(Sleef_cinz_logd1_u35purec(x));
}

float lum_log2(float x)
{
    return (float)with_fixed_nan(Sleef_cinz_log2d1_u35purec(x));
}

float lum_log10(float x)
{
    return (float)with_fixed_nan(Sleef_cinz_log10d1_u10purec(x));
}

float lum_pow(float base, float exponent)
{
    return (float)with_fixed_nan(Sleef_cinz_powd1_u10purec(base, exponent));
}

float lum_cbrt(float x)
{
    return (float)with_fixed_nan(Sleef_cinz_cbrtd1_u35purec(x));
}

float lum_hypot(float x, float y)
{
    return (float)with_fixed_nan(Sleef_cinz_hypotd1_u35purec(x, y));
}

double lum_sin_double(double angle)
{
    return with_fixed_nan(Sleef_cinz_sind1_u10purec(angle));
}

double lum_cos_double(double angle)
{
    return with_fixed_nan(Sleef_cinz_cosd1_u10purec(angle));
}

double lum_tan_double(double angle)
{
    return with_fixed_nan(Sleef_cinz_tand1_u10purec(angle));
}

double lum_asin_double(double x)
{
    return with_fixed_nan(Sleef_cinz_asind1_u10purec(x));
}

double lum_acos_double(double x)
{
    return with_fixed_nan(Sleef_cinz_acosd1_u10purec(x));
}

double lum_atan_double(double x)
{
    return with_fixed_nan(Sleef_cinz_atand1_u10purec(x));
}

double lum_atan2_double(double y, double x)
{
    return with_fixed_nan(Sleef_cinz_atan2d1_u10purec(y, x));
}

double lum_sinh_double(double x)
{
    return with_fixed_nan(Sleef_cinz_sinhd1_u10purec(x));
}

double lum_cosh_double(double x)
{
    return with_fixed_nan(Sleef_cinz_coshd1_u10purec(x));
}

double lum_tanh_double(double x)
{
    return with_fixed_nan(Sleef_cinz_tanhd1_u10purec(x));
}

double lum_exp_double(double x)
{
    return with_fixed_nan(Sleef_cinz_expd1_u10purec(x));
}

double lum_exp2_double(double x)
{
    return with_fixed_nan(Sleef_cinz_exp2d1_u10purec(x));
}

double lum_log_double(double x)
{
    return with_fixed_nan(Sleef_cinz_logd1_u10purec(x));
}

double lum_log2_double(double x)
{
    return with_fixed_nan(Sleef_cinz_log2d1_u10purec(x));
}

double lum_log10_double(double x)
{
    return with_fixed_nan(Sleef_cinz_log10d1_u10purec(x));
}

double lum_pow_double(double base, double exponent)
{
    return with_fixed_nan(Sleef_cinz_powd1_u10purec(base, exponent));
}

double lum_cbrt_double(double x)
{
    return with_fixed_nan(Sleef_cinz_cbrtd1_u10purec(x));
}

double lum_hypot_double(double x, double y)
{
    return with_fixed_nan(Sleef_cinz_hypotd1_u05purec(x, y));
}
