#include "format/foreign.h"

#include <string.h>

#define MAGIC(bytes)                                                                               \
    { bytes, sizeof(bytes) - 1 }

static const char reencode[] = "set 'encoding: UTF-16LE' or 'encoding: UTF-16BE' on the dataset";
static const char recompress[] = "unpack it, or compress it with gzip or zstd";
static const char convert[] = "export it as CSV, Parquet or JSON Lines";

static const struct {
    rl_slice magic;
    const char *what, *hint;
} kinds[] = {
    {MAGIC("BZh91AY&SY"), "compressed with bzip2", recompress},
    {MAGIC("\xFD\x37zXZ\0"), "compressed with xz", recompress},
    {MAGIC("\x04\x22\x4D\x18"), "compressed with lz4", recompress},
    {MAGIC("\x1F\x8B"), "compressed twice", "unpack it once"},
    {MAGIC("PK\x03\x04"), "a zip archive or a spreadsheet", convert},
    {MAGIC("\xD0\xCF\x11\xE0"), "an Excel workbook", convert},
    {MAGIC("\x89HDF"), "HDF5", convert},
    {MAGIC("ARROW1\0"), "Arrow IPC", convert},
    {MAGIC("SQLite format 3\0"), "an SQLite database", convert},
    {MAGIC("PAR1\x15"), "Parquet", "set 'format: parquet' on the dataset, or remove 'format'"},
};

static rl_status refuse(const char *what, const char *hint, rl_error *err) {
    rl_error_set(err, RL_ERR_INPUT, NULL, "the file is %s, where UTF-8 text is needed", what);
    rl_error_hint(err, "%s", hint);
    return RL_ERR_INPUT;
}

rl_status rl_refuse_foreign(rl_slice head, rl_error *err) {
    for (size_t i = 0; i < RL_COUNT_OF(kinds); i++)
        if (head.length >= kinds[i].magic.length &&
            memcmp(head.data, kinds[i].magic.data, kinds[i].magic.length) == 0)
            return refuse(kinds[i].what, kinds[i].hint, err);

    const char *c = head.data;
    if (head.length >= 4 && ((c[0] && !c[1] && c[2] && !c[3]) || (!c[0] && c[1] && !c[2] && c[3])))
        return refuse("UTF-16 text with no byte order mark", reencode, err);
    const char *line_end = memchr(c, '\n', head.length);
    if (memchr(c, '\0', line_end ? (size_t)(line_end - c) : head.length))
        return refuse("binary data", convert, err);
    return RL_OK;
}
