/* Fits names into the fields of fixed size that records have for them. */
#include <string.h>

#include "libjitsampler/core.h"

void jsmp_copy_name(char *name, size_t size, const char *text)
{
    size_t length = 0;
    while (length < size - 1 && text[length])
        length++;
    while (length && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    memcpy(name, text, length);
    memset(name + length, 0, size - length);
}
