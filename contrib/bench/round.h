/* One round of one contestant, in a process of its own. */
#pragma once

#include "bench.h"

namespace bench
{

struct Sample {
    double cost;
    double resident_mib;
};

/* Runs this program again as `PROGRAM --round WORKLOAD INDEX`, and waits for it. Throws if the round fails. */
Sample spawn_round(const Workload &workload, size_t index);

/* What that process does. */
void play_round(const Contestant &contestant);

} // namespace bench
