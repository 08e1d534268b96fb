/* C's allocator, on the heap that the firmware library uses too. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "tile.h"

static void *noted(void *payload) {
    if (!payload) errno = ENOMEM;
    return payload;
}

static bool is_power_of_two(size_t number) { return number != 0 && (number & (number - 1)) == 0; }

WEAK void *memalign(size_t align, size_t bytes) {
    if (!is_power_of_two(align)) return errno = EINVAL, NULL;
    return noted(rankwire_allocate(bytes, align));
}

WEAK void *aligned_alloc(size_t align, size_t bytes) { return memalign(align, bytes); }

WEAK int posix_memalign(void **payload, size_t align, size_t bytes) {
    if (!is_power_of_two(align) || align < sizeof(void *)) return EINVAL;
    void *found = rankwire_allocate(bytes, align);
    if (!found) return ENOMEM;
    *payload = found;
    return 0;
}

WEAK void *malloc(size_t bytes) { return noted(rankwire_allocate(bytes, 1)); }

WEAK void *calloc(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) return noted(NULL);
    void *payload = noted(rankwire_allocate(bytes, 1));
    return payload ? memset(payload, 0, bytes) : NULL;
}

WEAK void free(void *payload) {
    if (payload) rankwire_free(payload);
}

WEAK void *realloc(void *payload, size_t bytes) {
    if (!payload) return malloc(bytes);
    if (bytes == 0) return free(payload), NULL;
    return noted(rankwire_reallocate(payload, bytes));
}
