/* rand and random, with the sequences that they have on GNU/Linux, so that a seeded program gives
 * the same result here. Each number is the sum of those 3 and 31 places before it.
 */
#include <stdlib.h>

#include "tile.h"

enum { LONG_LAG = 31, SHORT_LAG = 3, DISCARDED = 10 * LONG_LAG };

static uint32_t recent[LONG_LAG];
static unsigned oldest, nearest;
static bool is_seeded;

static uint32_t step(void) {
    uint32_t sum = recent[oldest] += recent[nearest];
    if (++oldest == LONG_LAG) oldest = 0;
    if (++nearest == LONG_LAG) nearest = 0;
    return sum >> 1;
}

static void seed_with(unsigned seed) {
    /* Park and Miller's minimal standard generator gives the first values. */
    int32_t value = seed ? seed : 1;
    for (int k = 0; k < LONG_LAG; k++) {
        recent[k] = value;
        value = 16807 * (int64_t)value % INT32_MAX;
        if (value < 0) value += INT32_MAX;
    }
    oldest = SHORT_LAG, nearest = 0, is_seeded = true;
    for (int k = 0; k < DISCARDED; k++) step();
}

static uint32_t next(void) {
    if (!is_seeded) seed_with(1);
    return step();
}

WEAK void srandom(unsigned seed) { seed_with(seed); }
WEAK void srand(unsigned seed) { seed_with(seed); }
WEAK long random(void) { return next(); }
WEAK int rand(void) { return next(); }
