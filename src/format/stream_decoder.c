#include "format/stream_decoder.h"

#include "base/utf8.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

const char *rl_marked_encoding(rl_slice head) {
    static const struct {
        rl_slice mark;
        const char *encoding;
    } marks[] = {
        {{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
        {{"\0\0\xFE\xFF", 4}, "UTF-32BE"},
        {{"\xFF\xFE", 2}, "UTF-16LE"},
        {{"\xFE\xFF", 2}, "UTF-16BE"},
    };
    for (size_t i = 0; i < RL_COUNT_OF(marks); i++)
        if (head.length >= marks[i].mark.length &&
            memcmp(head.data, marks[i].mark.data, marks[i].mark.length) == 0)
            return marks[i].encoding;
    return NULL;
}

rl_status rl_decoder_open(rl_decoder *out, const char *encoding, rl_error *err) {
    *out = (rl_decoder){0};
    if (!encoding)
        return RL_OK;
    /* To iconv, an empty name is the locale's encoding and a slash starts options. */
    bool is_name = *encoding && !strchr(encoding, '/');
    iconv_t converter = is_name ? iconv_open("UTF-8", encoding) : NULL;
    if (!is_name || (intptr_t)converter == -1) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "unknown encoding '%s'", encoding);
        rl_error_hint(err, "iconv --list names the encodings that this system has");
        return RL_ERR_INPUT;
    }
    *out = (rl_decoder){.encoding = encoding, .converter = converter};
    return RL_OK;
}

void rl_decoder_close(rl_decoder *decoder) {
    if (decoder->encoding)
        iconv_close(decoder->converter);
    *decoder = (rl_decoder){0};
}

static void advance(rl_slice *text, size_t length) {
    *text = (rl_slice){text->data + length, text->length - length};
}

/* Not by iconv, whose modules a minimal system lacks. The five bytes that Windows-1252 leaves out
 * are controls, as in Latin-1. */
static uint32_t from_windows_1252(unsigned char byte) {
    static const uint16_t unlike_latin_1[] = {
        0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178,
    };
    return byte < 0xA0 ? unlike_latin_1[byte - 0x80] : byte;
}

static void mend(rl_decoder *decoder, char **output, const char *output_end, rl_slice *input,
                 bool is_last) {
    enum { LONGEST_CHARACTER = 4 };
    for (;;) {
        size_t room = (size_t)(output_end - *output);
        size_t length = input->length < room ? input->length : room;
        size_t valid = rl_utf8_valid_length((rl_slice){input->data, length});
        memcpy(*output, input->data, valid);
        *output += valid;
        advance(input, valid);
        if (!input->length || room - valid < LONGEST_CHARACTER ||
            (input->length < LONGEST_CHARACTER && !is_last))
            return;
        decoder->has_guessed = true;
        *output += rl_utf8_write(*output, from_windows_1252((unsigned char)*input->data));
        advance(input, 1);
    }
}

bool rl_decoder_run(rl_decoder *decoder, char **output, const char *output_end, rl_slice *input,
                    bool is_last) {
    if (!decoder->encoding) {
        mend(decoder, output, output_end, input, is_last);
        return true;
    }
    char *from = (char *)input->data;
    size_t room = (size_t)(output_end - *output);
    size_t result = iconv(decoder->converter, &from, &input->length, output, &room);
    input->data = from;
    return result != (size_t)-1 || (errno != EILSEQ && !(errno == EINVAL && is_last));
}
