/* What the peers of a match must share, item by item, so that a difference can be named. */
#pragma once

#include "match/match.h"

void lum_manifest_put(lum_writer *writer, const lum_match *match);

/* Fails with the first item in which the host's differs. Another build of the module is only a warning. */
lum_status lum_manifest_check(const lum_match *match, lum_slice hosts);
