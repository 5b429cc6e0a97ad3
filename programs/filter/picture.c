#include "picture.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_PIXELS = 1 << 28 };

static _Noreturn void refuse(const char* path, const char* reason) {
    fprintf(stderr, "filter: %s: %s\n", path, reason);
    exit(2);
}

int32_t* allocate_pixels(size_t count) {
    int32_t* pixels = calloc(count, sizeof *pixels);
    if (pixels == NULL) {
        perror("filter");
        exit(1);
    }
    return pixels;
}

/* The next number of a PGM header and the one blank after it, or 0 if there is none up to MOST_PIXELS. */
static size_t header_number(FILE* file) {
    size_t number = 0;
    for (int next = getc(file); next != EOF && number <= MOST_PIXELS; next = getc(file)) {
        if (next == '#') {
            while (next != EOF && next != '\n' && next != '\r') {
                next = getc(file);
            }
        }
        if (isdigit(next)) {
            number = 10 * number + (size_t)(next - '0');
        } else if (!isspace(next)) {
            return 0;
        } else if (number > 0) {
            return number;
        }
    }
    return 0;
}

static Picture read_pgm(FILE* file, size_t bytes, const char* path) {
    const size_t width = header_number(file);
    const size_t height = header_number(file);
    const size_t white = header_number(file);
    if (width == 0 || height == 0 || white == 0 || white > 65535 || width > MOST_PIXELS / height) {
        refuse(path, "its PGM header is damaged, or states more than 2^28 pixels");
    }
    const size_t count = width * height;
    if (bytes - (size_t)ftell(file) < count * (white > 255 ? 2 : 1)) {
        refuse(path, "it is shorter than its PGM header states");
    }
    const Picture picture = {allocate_pixels(count), count};
    for (size_t i = 0; i < count; ++i) {
        uint32_t grey = (uint32_t)getc_unlocked(file);
        if (white > 255) {
            grey = grey << 8 | (uint32_t)getc_unlocked(file);
        }
        picture.pixels[i] = (int32_t)(white == 255 ? grey : (grey * 255 + white / 2) / white);
    }
    return picture;
}

static Picture read_int32(FILE* file, size_t bytes, const char* path) {
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file's bytes are used as they are");
    const char* unknown = "it is neither a binary PGM file nor up to 2^28 int32 values from -255 to 255";
    const size_t count = bytes / sizeof(int32_t);
    if (count == 0 || count > MOST_PIXELS || bytes % sizeof(int32_t) != 0) {
        refuse(path, unknown);
    }
    const Picture picture = {allocate_pixels(count), count};
    rewind(file);
    if (fread(picture.pixels, sizeof(int32_t), count, file) != count) {
        refuse(path, "it cannot be read to its end");
    }
    /* Without a header, only the values tell such a file from a JPEG. */
    for (size_t i = 0; i < count; ++i) {
        if (picture.pixels[i] < -255 || picture.pixels[i] > 255) {
            refuse(path, unknown);
        }
    }
    return picture;
}

Picture read_picture(const char* path) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        refuse(path, "it is not a plain file");
    }
    FILE* file = fopen(path, "rb");
    if (file == NULL) {
        refuse(path, strerror(errno));
    }
    const int is_pgm = getc(file) == 'P' && getc(file) == '5';
    const Picture picture = (is_pgm ? read_pgm : read_int32)(file, (size_t)status.st_size, path);
    fclose(file);
    return picture;
}
