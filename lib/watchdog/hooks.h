/* What the layers above tell the watchdog. */
#pragma once

#include "base/text.h"

/* `locate` appends where the program is, for the first line of a report: `tick 30, stage update, system "steer"`. It
 * runs on the watchdog's thread while the others are held wherever they were, so it must be async-signal-safe. What it
 * appends is escaped for it. NULL clears it. Returns once no report uses the old one. Any thread. */
void lum_watchdog_set_locator(void (*locate)(lum_text *text, void *data), void *data);

/* For the report: calls the locator, if there is one. */
void lum_watchdog_locate(lum_text *text);
