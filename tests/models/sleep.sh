#!/usr/bin/env bash
# No job, deadline or finished wait is left with everyone asleep, and each planted lost wake-up is caught.
# shellcheck source=tests/support/spin.sh
. "$(dirname "$0")/../support/spin.sh"

# Sleeping for good is no error in itself: the model's judge decides.
verifier_options=(-E)

holds sleep.pml -DJOBS
holds sleep.pml -DTIMERS
holds sleep.pml -DOWN_WAIT
is_caught 'queued==0' sleep.pml -DJOBS -DPLANT_NO_SECOND_LOOK
is_caught 'queued==0' sleep.pml -DJOBS -DPLANT_NO_PROMISE
is_caught 'queued==0' sleep.pml -DJOBS -DPLANT_NO_SUCCESSORS
is_caught 'queued==0' sleep.pml -DJOBS -DPLANT_TITLE_NOT_RESUMED
is_caught 'next_timer' sleep.pml -DTIMERS -DPLANT_WATCH_NOT_HANDED_ON
is_caught 'own_wait_over' sleep.pml -DOWN_WAIT -DPLANT_OWN_WAIT_NOT_RECHECKED
