#!/usr/bin/env bash
# A wait ends exactly once, and each planted lost or doubled wake-up is caught.
# shellcheck source=tests/support/spin.sh
. "$(dirname "$0")/../support/spin.sh"

holds park.pml
is_caught 'invalid end state' park.pml -DPLANT_PARK_WITHOUT_LOOKING
is_caught 'invalid end state' park.pml -DPLANT_UNLOCK_BEFORE_SWITCH
is_caught 'assertion violated' park.pml -DPLANT_CLAIM_NOT_EXCLUSIVE
