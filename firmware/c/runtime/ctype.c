/* ctype.h's table for a signed char, which picolibc lacks, as RISC-V's is unsigned by default. */
#include <ctype.h>

#define AT(character) (128 + (character))

const char _ctype_b[AT(256)] = {
    [AT(0) ... AT('\b')] = _C,
    [AT('\t') ... AT('\r')] = _C | _S,
    [AT('\r' + 1) ... AT(' ' - 1)] = _C,
    [AT(' ')] = _S | _B,
    [AT('!') ... AT('/')] = _P,
    [AT('0') ... AT('9')] = _N,
    [AT(':') ... AT('@')] = _P,
    [AT('A') ... AT('F')] = _U | _X,
    [AT('G') ... AT('Z')] = _U,
    [AT('[') ... AT('`')] = _P,
    [AT('a') ... AT('f')] = _L | _X,
    [AT('g') ... AT('z')] = _L,
    [AT('{') ... AT('~')] = _P,
    [AT(127)] = _C,
};
