/* The bits of a NaN differ among processors, so they are no part of the state. */
#include "world/fixture.h"

#include "world/compare.h"

typedef struct sample {
    double wide;
    float narrow[3];
    uint32_t bits;
} sample;

typedef struct __attribute__((packed)) tight {
    uint8_t first;
    float number;
} tight;

static const float nans[] = { NAN, -NAN, __builtin_nanf("0x123") };

static uint64_t hash_with(lum_entity entity, lum_component type, const void *value)
{
    REQUIRE_OK(lum_entity_set(world, entity, type, value));
    return hash();
}

static lum_component declare_sample(void)
{
    return LUM_COMPONENT(world, sample, LUM_FIELD(sample, wide), LUM_FIELD(sample, narrow), LUM_FIELD(sample, bits));
}

TEST_IN_A_WORLD(every_nan_has_the_same_hash)
{
    const lum_component SAMPLE = declare_sample();
    for (size_t rows = 1; rows <= 3; rows++) {
        const lum_entity last = lum_entity_create(world);
        const uint64_t narrow = hash_with(last, SAMPLE, &(sample){ .narrow[2] = NAN });
        const uint64_t wide = hash_with(last, SAMPLE, &(sample){ .wide = NAN });
        for (size_t i = 0; i < sizeof nans / sizeof *nans; i++) {
            REQUIRE(hash_with(last, SAMPLE, &(sample){ .narrow[2] = nans[i] }) == narrow);
            REQUIRE(hash_with(last, SAMPLE, &(sample){ .wide = nans[i] }) == wide);
        }
        REQUIRE(hash_with(last, SAMPLE, &(sample){ .narrow[2] = INFINITY }) != narrow);
    }
}

TEST_IN_A_WORLD(unaligned_nan_has_the_same_hash_too)
{
    const lum_component TIGHT = LUM_COMPONENT(world, tight, LUM_FIELD(tight, first), LUM_FIELD(tight, number));
    const lum_entity entity = lum_entity_create(world);
    const uint64_t positive = hash_with(entity, TIGHT, &(tight){ .number = NAN });
    REQUIRE(hash_with(entity, TIGHT, &(tight){ .number = -NAN }) == positive);
}

TEST_IN_A_WORLD(integer_with_the_bits_of_a_nan_is_hashed_as_it_is)
{
    const lum_component SAMPLE = declare_sample();
    const lum_entity entity = lum_entity_create(world);
    const uint64_t positive = hash_with(entity, SAMPLE, &(sample){ .wide = NAN, .bits = 0x7fc00000 });
    REQUIRE(hash_with(entity, SAMPLE, &(sample){ .wide = NAN, .bits = 0xffc00000 }) != positive);
}

TEST_IN_A_WORLD(comparison_passes_over_nans_and_a_snapshot_keeps_their_bits)
{
    const lum_entity entity = LUM_SPAWN(world, { PLACE, &(place){ -NAN, 1 } });
    lum_snapshot *before = lum_snapshot_create(world);
    REQUIRE_OK(lum_entity_set(world, entity, PLACE, &(place){ NAN, 2 }));
    lum_snapshot *after = lum_snapshot_create(world);
    lum_difference found;
    REQUIRE_OK(lum_snapshots_compare(world, before, after, &found));
    REQUIRE_CONTAINS(found.subject, "place.y");
    REQUIRE_OK(lum_snapshot_restore(before, world));
    REQUIRE(signbit(GET(place, entity, PLACE)->x));
    lum_snapshot_destroy(before);
    lum_snapshot_destroy(after);
}
