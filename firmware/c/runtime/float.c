/* printf's floats. A binary fraction has a finite decimal one, which is found whole and then
 * rounded to even, so every digit is exact.
 */
#include <stdint.h>

#include "format.h"

/* The integer `halves`, the most significant first, times two to the power `exponent`. */
typedef struct {
    uint16_t halves[8];
    int count, exponent;
} Binary;

/* Digits without leading zeros, of which `point` stand before the point. Zero has none. */
typedef struct {
    char *digits;
    int count, point;
} Digits;

/* A long number is in limbs of four digits, the least significant first. */
enum { LIMB = 10000, LIMB_DIGITS = 4 };

/* `factor` is at most 5 to the 8th, so that nothing overflows. Gives the new count. */
static int multiply_add(uint16_t *limbs, int count, uint32_t factor, uint32_t carry) {
    int k = 0;
    for (; k < count || carry; k++) {
        carry += k < count ? limbs[k] * factor : 0;
        limbs[k] = carry % LIMB, carry /= LIMB;
    }
    return k;
}

static int most_digits(const Binary *number) {
    int twos = number->exponent;
    return 5 * number->count + (twos < 0 ? -twos * 3 / 4 : twos / 3) + 2 * LIMB_DIGITS;
}

static Digits decimal(const Binary *number, char *room) {
    uint16_t limbs[most_digits(number) / LIMB_DIGITS];
    int count = 0;
    for (int k = 0; k < number->count; k++)
        count = multiply_add(limbs, count, 1 << 16, number->halves[k]);
    /* To halve is to multiply by five and move the point. */
    int twos = number->exponent;
    for (int left = twos < 0 ? -twos : twos; left > 0;) {
        uint32_t factor = 1;
        for (int k = 0; k < 8 && left > 0; k++, left--) factor *= twos < 0 ? 5 : 2;
        count = multiply_add(limbs, count, factor, 0);
    }

    Digits it = {room + LIMB_DIGITS * count, 0, 0};
    for (int k = 0; k < count; k++)
        for (unsigned n = 0, limb = limbs[k]; n < LIMB_DIGITS && (limb || k + 1 < count); n++)
            *--it.digits = limb % 10, it.count++, limb /= 10;
    it.point = it.count ? it.count + (twos < 0 ? twos : 0) : 1;
    return it;
}

/* One digit before the point, and the exponent in `point`. */
static Digits hexadecimal(const Binary *number, int fraction_bits, char *room) {
    Digits it = {room, fraction_bits / 4 + 1, number->exponent + fraction_bits};
    bool is_zero = true;
    for (int k = 0; k < it.count; k++) {
        int bit = fraction_bits - 4 * k;
        room[k] = number->halves[number->count - 1 - bit / 16] >> bit % 16 & 15;
        is_zero &= room[k] == 0;
    }
    if (is_zero) it.point = 0;
    return it;
}

/* Keeps so many digits at most, and no final zeros. Says whether a carry left the first. */
static bool round_to(Digits *it, int kept, int base) {
    while (it->count > 0 && it->digits[it->count - 1] == 0) it->count--;
    if (kept >= it->count) return false;
    if (kept < 0) return it->count = 0, false;
    int next = it->digits[kept], is_odd = kept > 0 && it->digits[kept - 1] % 2;
    bool rises = 2 * next > base || (2 * next == base && (is_odd || kept + 1 < it->count));
    it->count = kept;
    while (it->count > 0 && it->digits[it->count - 1] == (rises ? base - 1 : 0)) it->count--;
    if (rises && it->count == 0) return it->digits[0] = 1, it->count = 1, true;
    if (rises) it->digits[it->count - 1]++;
    return false;
}

/* Writes the number with its point after `point` digits. `mark` leads the exponent, unless zero. */
static void write(Sink *sink, Conversion *it, const char *prefix, Digits number, int point, char mark,
                  int exponent) {
    char tail[8], *end = tail + sizeof tail, *first = end;
    if (mark) {
        int least = (mark | ' ') == 'e' ? 2 : 1;
        for (int rest = exponent < 0 ? -exponent : exponent; rest || end - first < least; rest /= 10)
            *--first = '0' + rest % 10;
        *--first = exponent < 0 ? '-' : '+', *--first = mark;
    }
    int whole = point > 0 ? point : 1, has_point = it->precision > 0 || it->alternate;
    int after = rankwire_open_field(sink, it, prefix, whole + has_point + it->precision + (end - first));
    for (int k = point - whole; k < point + it->precision; k++) {
        int digit = k >= 0 && k < number.count ? number.digits[k] : 0;
        rankwire_emit(sink, digit < 10 ? '0' + digit : it->letter + digit - 10, 1);
        rankwire_emit(sink, '.', k + 1 == point && has_point);
    }
    while (first < end) rankwire_emit(sink, *first++, 1);
    rankwire_emit(sink, ' ', after);
}

static void write_decimal(Sink *sink, Conversion *it, Digits number) {
    char style = it->letter | ' ', mark = it->letter - style + 'e';
    if (it->precision < 0) it->precision = 6;
    if (style == 'g' && it->precision == 0) it->precision = 1;
    int kept = it->precision + (style == 'f' ? number.point : style == 'e');
    number.point += round_to(&number, kept, 10);

    int exponent = number.point - 1;
    bool is_fixed = style == 'f' || (style == 'g' && exponent >= -4 && exponent < it->precision);
    int point = is_fixed ? number.point : 1;
    if (style == 'g') it->precision = (it->alternate ? it->precision : number.count) - point;
    if (it->precision < 0) it->precision = 0;
    write(sink, it, it->sign, number, point, is_fixed ? 0 : mark, exponent);
}

static void write_hexadecimal(Sink *sink, Conversion *it, Digits number) {
    char sign[] = {*it->sign, '0', it->letter + 'x' - 'a', 0};
    round_to(&number, it->precision < 0 ? number.count : it->precision + 1, 16);
    if (it->precision < 0) it->precision = number.count > 0 ? number.count - 1 : 0;
    write(sink, it, sign + !*it->sign, number, 1, it->letter + 'p' - 'a', number.point);
}

static void write_word(Sink *sink, Conversion *it, const char *word) {
    it->zeros = false;
    int after = rankwire_open_field(sink, it, it->sign, 3);
    for (; *word; word++) rankwire_emit(sink, *word | (it->letter & ' '), 1);
    rankwire_emit(sink, ' ', after);
}

void rankwire_format_float(Sink *sink, Conversion *it, const unsigned *words, int count) {
    /* The first half has the sign, the exponent and so many bits of the fraction. */
    int spare = count == 2 ? 4 : 0, fraction_bits = 32 * count - 16 + spare, most = 0x7FFF >> spare;
    Binary number = {.count = 2 * count};
    for (int k = 0; k < number.count; k++)
        number.halves[number.count - 1 - k] = words[k / 2] >> 16 * (k % 2);
    if (number.halves[0] >> 15) it->sign = "-";
    int biased = number.halves[0] >> spare & most, fraction = number.halves[0] &= (1 << spare) - 1;
    for (int k = 1; k < number.count; k++) fraction |= number.halves[k];
    if (biased == most) return write_word(sink, it, fraction ? "NAN" : "INF");

    number.halves[0] |= (biased > 0) << spare;
    number.exponent = biased || fraction ? (biased ? biased : 1) - most / 2 - fraction_bits : 0;
    char room[most_digits(&number)];
    if ((it->letter | ' ') == 'a') write_hexadecimal(sink, it, hexadecimal(&number, fraction_bits, room));
    else write_decimal(sink, it, decimal(&number, room));
}
