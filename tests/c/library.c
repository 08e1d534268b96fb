/* The C library, where a workstation's gives results that programs depend on. */
#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <math.h>

#include "common.h"

static void integers(void) {
    SAY("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%.0d] [%*d]", 42, 42, -42, 42, 42, 7, 0, -4, 1);
    SAY("%x %#X %#o %u %hhd %hu", 48879, 48879, 8, UINT_MAX, 300, 70000);
    SAY("%lld %llu %llx %zu %i", LLONG_MIN, ULLONG_MAX, 1ull << 40, sizeof(int), INT_MIN);
    SAY("[%s] [%8s] [%-8s] [%.2s] [%c] [%3c] %%", "a", "right", "left", "cut", 'c', 'd');
    char room[6];
    volatile int too_long = 123456789;
    int wanted = snprintf(room, sizeof room, "%d", too_long);
    SAY("%d %s", wanted, room);
}

static void floats(void) {
    static const double values[] = {0,     -0.0,  0.5,     1.5,       2.5,   0.1,    -1.0 / 3,
                                    999.5, 1e-5,  9.99995, 123456789, 1e22,  1e-310, DBL_MAX,
                                    1e6,   1e-4,  0.125,   INFINITY,  NAN};
    for (int k = 0; k < LENGTH(values); k++) {
        double x = values[k];
        SAY("%f %.0f %.2f %e %.0E %g %#g %.17g %a", x, x, x, x, x, x, x, x, x);
        SAY("[%12.3f] [%-12.3e] [%+012.4g] [%#.0f]", x, x, x, x);
    }
    SAY("%.30f %Lf", 0.1, 2.25L);
}

static void parsing(void) {
    int count;
    double real;
    char name[8];
    int fields = sscanf(" 12 2.5e3 word", "%d %lf %7s", &count, &real, name);
    SAY("%d %d %g %s", fields, count, real, name);
    SAY("%ld %.15g %lld", strtol("-0x1f", NULL, 0), atof("3.14159265358979"), atoll("99999999999"));
}

static void characters(void) {
    for (int c = CHAR_MIN; c <= UCHAR_MAX; c++) {
        int is[] = {isalpha(c), isdigit(c), isspace(c), ispunct(c), isupper(c), islower(c),
                    isprint(c), isgraph(c), iscntrl(c), isblank(c), isxdigit(c)};
        for (int k = 0; k < LENGTH(is); k++)
            note(is[k] != 0);
        note((unsigned char)toupper(c) << 8 | (unsigned char)tolower(c));
    }
    report("characters");
}

static void maths(void) {
    volatile double x = 0.7;
    SAY("%.12f %.12f %.12f %.12f", sqrt(x), sin(x), exp(x), log(x));
    SAY("%.12f %.12f %g %g", pow(x, 2.5), atan2(x, 2), floor(-x), fmod(10, x * 5));
}

static int ascending(const void *first, const void *second) {
    return *(const int *)first - *(const int *)second;
}

static void numbers(void) {
    int drawn[20];
    SAY("%d %d", rand(), RAND_MAX);
    srand(2024);
    for (int k = 0; k < LENGTH(drawn); k++)
        drawn[k] = rand() % 1000;
    qsort(drawn, LENGTH(drawn), sizeof(int), ascending);
    for (int k = 0; k < LENGTH(drawn); k++)
        note(drawn[k]);
    report("sorted");
    srand48(7);
    SAY("%.15f", drand48());
}

static void memory(void) {
    int *grown = NULL;
    for (int count = 1; count <= 300; count++) {
        void *other = malloc(count);
        grown = realloc(grown, count * sizeof(int));
        grown[count - 1] = count;
        free(memset(other, 0xFF, count));
    }
    int *zeros = calloc(300, sizeof(int));
    for (int k = 0; k < 300; k++)
        note(grown[k] + zeros[k]);
    report("heap");
    SAY("%d", (int)((uintptr_t)aligned_alloc(256, 256) % 256));
}

static void copies(void) {
    for (int shape = 0; shape < 4 * 4 * 24; shape++) {
        char *to = filled(28, 1), *from = filled(28, 2);
        memcpy(to + shape % 4, from + shape / 4 % 4, shape / 16);
        consume(to);
        discard(from);
    }
    report("copied");
}

static void farewell(void) { SAY("%s", "at exit"); }

int main(int argc, char **argv) {
    start(&argc, &argv);
    atexit(farewell);
    integers();
    floats();
    parsing();
    characters();
    maths();
    numbers();
    memory();
    copies();
    MPI_Finalize();
    exit(0);
}
