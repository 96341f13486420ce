/* Text in some encoding as UTF-8, piece by piece. Only stream.c uses it. */
#ifndef RL_FORMAT_STREAM_DECODER_H
#define RL_FORMAT_STREAM_DECODER_H

#include "base/text.h"

#include <iconv.h>

/* More than any one character takes, in any encoding. */
enum { RL_DECODER_MARGIN = 16 };

/* Zero needs no closing. */
typedef struct rl_decoder {
    const char *encoding; /* borrowed; or NULL, with no converter */
    iconv_t converter;
    bool has_guessed; /* some byte was taken for Windows-1252 */
} rl_decoder;

/* The encoding, other than UTF-8, that a byte order mark at the start of `head` names, or NULL. */
const char *rl_marked_encoding(rl_slice head);

/* With no `encoding`, it keeps UTF-8 and takes any other byte for Windows-1252. */
RL_MUST_CHECK rl_status rl_decoder_open(rl_decoder *out, const char *encoding, rl_error *err);
void rl_decoder_close(rl_decoder *decoder);

/* Moves whole characters from `*input` to `*output` until either runs short. `is_last` says that no
 * input follows. False at bytes that are not of the encoding. */
bool rl_decoder_run(rl_decoder *decoder, char **output, const char *output_end, rl_slice *input,
                    bool is_last);

#endif
