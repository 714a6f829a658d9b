/* The library's version. */
#include "config.h"

#include <lumina/api.h>

const char *lum_version(void)
{
    return PACKAGE_VERSION;
}
