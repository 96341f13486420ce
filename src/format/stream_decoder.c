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
    const char *name = encoding ? encoding : "WINDOWS-1252";
    /* To iconv, an empty name is the locale's encoding and a slash starts options. */
    bool is_name = *name && !strchr(name, '/');
    iconv_t converter = is_name ? iconv_open("UTF-8", name) : NULL;
    if (!is_name || (intptr_t)converter == -1) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "unknown encoding '%s'", name);
        rl_error_hint(err, "iconv --list names the encodings that this system has");
        return RL_ERR_INPUT;
    }
    *out = (rl_decoder){.encoding = name, .converter = converter, .keeps_utf8 = !encoding};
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

/* Gives 0, or iconv's reason for stopping. */
static int convert(rl_decoder *decoder, char **output, const char *output_end, rl_slice *input) {
    char *from = (char *)input->data;
    size_t room = (size_t)(output_end - *output);
    size_t result = iconv(decoder->converter, &from, &input->length, output, &room);
    input->data = from;
    return result == (size_t)-1 ? errno : 0;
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
        /* The five bytes that Windows-1252 leaves out are controls in Latin-1. */
        if (convert(decoder, output, output_end, &(rl_slice){input->data, 1})) {
            *(*output)++ = '\xC2';
            *(*output)++ = *input->data;
        }
        advance(input, 1);
    }
}

bool rl_decoder_run(rl_decoder *decoder, char **output, const char *output_end, rl_slice *input,
                    bool is_last) {
    if (decoder->keeps_utf8) {
        mend(decoder, output, output_end, input, is_last);
        return true;
    }
    int reason = convert(decoder, output, output_end, input);
    return reason != EILSEQ && !(reason == EINVAL && is_last);
}
