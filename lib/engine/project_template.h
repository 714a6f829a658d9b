/* Writes the starter module of lumina-run --new. */
#pragma once

#include <lumina/status.h>

/* Makes the folder, puts game_lifecycle.c and a Makefile in it, and says on stdout what to type next. It replaces no
 * file, and after a failure leaves none of its own. */
lum_status lum_starter_write(const char *folder);
