/* The core of every printf. picolibc's own gives no more digits of a float than identify it, and
 * none of a long double, so a program would print other text than it does on a workstation.
 */
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "format.h"

void rankwire_emit(Sink *sink, char byte, int times) {
    for (; times > 0; times--, sink->written++)
        sink->failed |= sink->file->put(byte, sink->file) < 0;
}

static void emit_text(Sink *sink, const char *text, int length) {
    for (int k = 0; k < length; k++) rankwire_emit(sink, text[k], 1);
}

int rankwire_open_field(Sink *sink, const Conversion *it, const char *prefix, int length) {
    int padding = it->width - length - strlen(prefix);
    if (!it->left && !it->zeros) rankwire_emit(sink, ' ', padding);
    emit_text(sink, prefix, strlen(prefix));
    if (!it->left && it->zeros) rankwire_emit(sink, '0', padding);
    return it->left ? padding : 0;
}

static void format_text(Sink *sink, Conversion *it, const char *text, int length) {
    it->zeros = false;
    int after = rankwire_open_field(sink, it, "", length);
    emit_text(sink, text, length);
    rankwire_emit(sink, ' ', after);
}

/* Gives the remainder. It goes by halves of words, to do without the library's long division. */
static int divide_by_ten(uint64_t *value) {
    uint32_t high = *value >> 32, low = *value;
    uint32_t middle = high % 10 << 16 | low >> 16, last = middle % 10 << 16 | (low & 0xFFFF);
    *value = (uint64_t)(high / 10) << 32 | middle / 10 << 16 | last / 10;
    return last % 10;
}

static void format_integer(Sink *sink, Conversion *it, uint64_t value, const char *prefix) {
    const char *alphabet = it->letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    int shift = it->letter == 'o' ? 3 : (it->letter | ' ') == 'x' ? 4 : 0;
    if (it->alternate && shift == 4 && value) prefix = it->letter == 'X' ? "0X" : "0x";

    char digits[22], *end = digits + sizeof digits, *first = end;
    for (; shift && value; value >>= shift) *--first = alphabet[value & ((1 << shift) - 1)];
    while (value >> 32) *--first = '0' + divide_by_ten(&value);
    for (uint32_t rest = value; rest; rest /= 10) *--first = '0' + rest % 10;

    int length = end - first, zeros = (it->precision < 0 ? 1 : it->precision) - length;
    if (zeros <= 0) zeros = it->alternate && it->letter == 'o';
    it->zeros &= it->precision < 0;
    int after = rankwire_open_field(sink, it, prefix, zeros + length);
    rankwire_emit(sink, '0', zeros);
    emit_text(sink, first, length);
    rankwire_emit(sink, ' ', after);
}

static int read_number(const char **format, va_list *arguments) {
    if (**format == '*') return ++*format, va_arg(*arguments, int);
    int number = 0;
    while (**format >= '0' && **format <= '9') number = 10 * number + *(*format)++ - '0';
    return number;
}

/* Reads as far as the length. */
static Conversion read_conversion(const char **format, va_list *arguments) {
    Conversion it = {.sign = "", .precision = -1};
    for (;; ++*format) {
        char flag = **format;
        if (flag == '-') it.left = true;
        else if (flag == '0') it.zeros = true;
        else if (flag == '#') it.alternate = true;
        else if (flag == '+') it.sign = "+";
        else if (flag == ' ') it.sign = *it.sign ? it.sign : " ";
        else if (flag != '\'') break;
    }
    it.width = read_number(format, arguments);
    if (it.width < 0) it.left = true, it.width = -it.width;
    if (**format == '.') ++*format, it.precision = read_number(format, arguments);
    return it;
}

/* The bytes of an integer argument. Eight also stands for a long double. */
static int read_length(const char **format) {
    int bytes = sizeof(int), longs = 0;
    for (;; ++*format) {
        char letter = **format;
        if (letter == 'h') bytes /= 2;
        else if (letter == 'j' || letter == 'q' || letter == 'L') bytes = 8;
        else if (letter == 'l') bytes = longs++ ? 8 : 4;
        else if (letter != 'z' && letter != 't') return bytes;
    }
}

/* Says whether the letter is that of a conversion. */
static bool convert(Sink *sink, Conversion *it, int bytes, va_list *arguments) {
    int unused = 64 - 8 * bytes;
    switch (it->letter) {
    case 'd': case 'i': {
        int64_t value = bytes == 8 ? va_arg(*arguments, int64_t) : va_arg(*arguments, int);
        value = (int64_t)((uint64_t)value << unused) >> unused;
        format_integer(sink, it, value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0 ? "-" : it->sign);
        break;
    }
    case 'u': case 'o': case 'x': case 'X': {
        uint64_t value = bytes == 8 ? va_arg(*arguments, uint64_t) : va_arg(*arguments, unsigned);
        format_integer(sink, it, value << unused >> unused, "");
        break;
    }
    case 'p': {
        uintptr_t address = (uintptr_t)va_arg(*arguments, void *);
        it->letter = 'x', it->alternate = true;
        address ? format_integer(sink, it, address, "") : format_text(sink, it, "(nil)", 5);
        break;
    }
    case 'c':
        format_text(sink, it, &(char){va_arg(*arguments, int)}, 1);
        break;
    case 's': {
        const char *text = va_arg(*arguments, const char *);
        if (!text) text = "(null)";
        format_text(sink, it, text, strnlen(text, it->precision < 0 ? INT32_MAX : it->precision));
        break;
    }
    case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G': {
        union { double plain; long double extended; unsigned words[4]; } number;
        if (bytes == 8) number.extended = va_arg(*arguments, long double);
        else number.plain = va_arg(*arguments, double);
        rankwire_format_float(sink, it, number.words, bytes == 8 ? 4 : 2);
        break;
    }
    case 'n':
        memcpy(va_arg(*arguments, void *), &(int64_t){sink->written}, bytes);
        break;
    case '%':
        rankwire_emit(sink, '%', 1);
        break;
    default:
        return false;
    }
    return true;
}

int vfprintf(FILE *file, const char *format, va_list given) {
    if (!(file->flags & _FDEV_SETUP_WRITE)) return EOF;
    Sink sink = {.file = file};
    va_list arguments;
    va_copy(arguments, given);
    for (; *format; format++) {
        const char *start = format;
        if (*format == '%') {
            format++;
            Conversion it = read_conversion(&format, &arguments);
            int bytes = read_length(&format);
            it.letter = *format;
            if (convert(&sink, &it, bytes, &arguments)) continue;
        }
        format = start;
        rankwire_emit(&sink, *format, 1);
    }
    va_end(arguments);
    return sink.failed ? EOF : sink.written;
}
