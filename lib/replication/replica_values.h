/* Applies one change to a client's world. */
#pragma once

#include "replication/replicas.h"

/* Without `acts` it only checks the change, and skips it. A failure is left in the reader. */
void lum_replicas_take_change(lum_replicas *replicas, const lum_schema *schema, lum_reader *reader, bool acts);
