/* One conversion of printf, and where its text goes. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    int written;
    bool failed;
} Sink;

typedef struct {
    bool left, zeros, alternate;
    /* What a number that is not negative starts with. */
    const char *sign;
    /* The precision is negative if there is none. */
    int width, precision;
    char letter;
} Conversion;

void rankwire_emit(Sink *sink, char byte, int times);
/* Writes the padding and the prefix before `length` bytes, and gives the padding due after them. */
int rankwire_open_field(Sink *sink, const Conversion *it, const char *prefix, int length);
/* `words` are an IEEE 754 number of 64 or 128 bits, the least significant first. */
void rankwire_format_float(Sink *sink, Conversion *it, const unsigned *words, int count);
