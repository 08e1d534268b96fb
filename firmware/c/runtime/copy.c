/* picolibc's memcpy goes by bytes, and Rust's takes a hundred cycles to start. GCC calls this for
 * every assignment of a struct.
 */
#include <stdint.h>
#include <string.h>

typedef uint32_t Word;

void *memcpy(void *restrict first, const void *restrict source, size_t bytes) {
    char *to = first, *end = to + bytes;
    const char *from = source;
    if (((uintptr_t)to ^ (uintptr_t)from) % sizeof(Word) == 0) {
        while ((uintptr_t)to % sizeof(Word) != 0 && to != end) *to++ = *from++;
        for (; (size_t)(end - to) >= 4 * sizeof(Word); to += 4 * sizeof(Word), from += 4 * sizeof(Word)) {
            const Word *words = (const Word *)from;
            Word a = words[0], b = words[1], c = words[2], d = words[3], *place = (Word *)to;
            place[0] = a, place[1] = b, place[2] = c, place[3] = d;
        }
        for (; (size_t)(end - to) >= sizeof(Word); to += sizeof(Word), from += sizeof(Word))
            *(Word *)to = *(const Word *)from;
    }
    while (to != end) *to++ = *from++;
    return first;
}
