/* Time, by the clock that all ranks share. It starts at reset, in 1970. */
#include <errno.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "tile.h"

#define MILLION 1000000
#define BILLION 1000000000

static struct timespec now(void) {
    uint64_t cycles = rankwire_cycles(), hertz = rankwire_hertz();
    return (struct timespec){cycles / hertz, cycles % hertz * BILLION / hertz};
}

static void wait_for(uint32_t seconds, uint64_t nanoseconds) {
    uint64_t start = rankwire_cycles(), hertz = rankwire_hertz();
    uint64_t whole = seconds + nanoseconds / BILLION, part = nanoseconds % BILLION;
    rankwire_wait_until(start + whole * hertz + (part * hertz + BILLION - 1) / BILLION);
}

WEAK int clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    *time = now();
    return 0;
}

WEAK int clock_getres(clockid_t clock, struct timespec *step) {
    (void)clock;
    if (step) *step = (struct timespec){0, (BILLION + rankwire_hertz() - 1) / rankwire_hertz()};
    return 0;
}

WEAK int gettimeofday(struct timeval *restrict time, void *restrict zone) {
    struct timespec exact = now();
    if (time) *time = (struct timeval){exact.tv_sec, exact.tv_nsec / (BILLION / MILLION)};
    if (zone) *(struct timezone *)zone = (struct timezone){0};
    return 0;
}

/* A processor has one program, so all of its time is that program's. */
WEAK clock_t times(struct tms *spent) {
    struct timespec exact = now();
    clock_t ticks = exact.tv_sec * CLOCKS_PER_SEC + exact.tv_nsec / (BILLION / CLOCKS_PER_SEC);
    *spent = (struct tms){.tms_utime = ticks};
    return ticks;
}

WEAK int getrusage(int who, struct rusage *usage) {
    *usage = (struct rusage){0};
    return who == RUSAGE_SELF ? gettimeofday(&usage->ru_utime, NULL) : 0;
}

WEAK unsigned sleep(unsigned seconds) {
    wait_for(seconds, 0);
    return 0;
}

WEAK int usleep(useconds_t microseconds) {
    wait_for(0, (uint64_t)microseconds * (BILLION / MILLION));
    return 0;
}

WEAK int nanosleep(const struct timespec *length, struct timespec *left) {
    (void)left;
    if (length->tv_sec < 0 || length->tv_nsec < 0 || length->tv_nsec >= BILLION)
        return errno = EINVAL, -1;
    wait_for(length->tv_sec < UINT32_MAX ? length->tv_sec : UINT32_MAX, length->tv_nsec);
    return 0;
}
