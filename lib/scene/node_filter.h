/* Which nodes of a model a lum_node_filter lists. Any thread. */
#pragma once

#include <lumina/media.h>
#include <lumina/scene.h>

/* Equal for filters that hide the same, and 0 for one that hides nothing. */
uint64_t lum_node_filter_hash(const lum_node_filter *filter);

/* Sets a bool for each node. Returns false if an entry matches none. */
bool lum_node_filter_apply(const lum_node_filter *filter, const lum_model_data *model, bool *is_listed);
