/* Descriptors between callers and libraries of different ages. */
#include "base/sized_struct.h"
#include "support/test.h"

typedef struct {
    size_t size;
    long first;
} older;

typedef struct {
    size_t size;
    long first, second;
} newer;

TEST(older_descriptor_gets_defaults_for_later_fields)
{
    newer own = { .second = 9 };
    REQUIRE_OK(LUM_DESCRIPTOR_READ(&own, LUM_DESC(older, .first = 4)));
    REQUIRE_EQUAL(own.first, 4);
    REQUIRE_EQUAL(own.second, 0);
}

TEST(newer_descriptor_is_refused_only_if_it_uses_later_fields)
{
    older own;
    REQUIRE_OK(LUM_DESCRIPTOR_READ(&own, LUM_DESC(newer, .first = 4)));
    REQUIRE_FAILURE(LUM_DESCRIPTOR_READ(&own, LUM_DESC(newer, .second = 1)), LUM_ERROR_INVALID, "update Lumina");
}

TEST(descriptor_without_a_size_is_refused)
{
    older own;
    REQUIRE_FAILURE(LUM_DESCRIPTOR_READ(&own, &(older){ .first = 1 }), LUM_ERROR_INVALID, ".size is 0");
    REQUIRE_FAILURE(LUM_DESCRIPTOR_READ(&own, NULL), LUM_ERROR_INVALID, "is NULL");
}

TEST(filling_an_older_struct_stops_at_its_end)
{
    newer given = { .size = sizeof(older), .second = 9 };
    const newer own = { .size = sizeof own, .first = 1, .second = 2 };
    REQUIRE_OK(LUM_DESCRIPTOR_WRITE(&given, &own));
    REQUIRE_EQUAL(given.size, sizeof(older));
    REQUIRE_EQUAL(given.first, 1);
    REQUIRE_EQUAL(given.second, 9);
}
