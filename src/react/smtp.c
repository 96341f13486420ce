#include "react/smtp.h"

#include "net/address.h"
#include "net/curl.h"

#include <string.h>

bool rl_check_mailbox(const rl_reader *reader, rl_location where, const char *text) {
    const char *at = strchr(text, '@');
    bool is_sound = at && at != text && at[1] && !strchr(at + 1, '@');
    for (const char *c = text; *c; c++)
        is_sound &= *c > ' ' && *c <= '~' && !strchr("<>()[],;:\\\"", *c);
    return is_sound ||
           rl_reject(reader, where, "'%s' is not one address, such as ops@example.org", text);
}

static bool read_server(rl_smtp *smtp, const rl_reader *reader, const rl_entry *entry) {
    if (!rl_read_text(&smtp->url, reader, entry))
        return false;
    rl_place place;
    rl_slice rest = rl_slice_of(smtp->url);
    bool starts_with_tls = rl_slice_strip_start(&rest, "smtps://");
    if (!(starts_with_tls || rl_slice_strip_start(&rest, "smtp://")) ||
        !rl_place_parse(&place, rest))
        return rl_reject(reader, entry->value->where,
                         "'server' is smtp://HOST:PORT or smtps://HOST:PORT, with no password");
    smtp->is_local = rl_host_is_loopback(place.host);
    smtp->needs_tls = starts_with_tls || !smtp->is_local || smtp->ca_file;
    return true;
}

static bool read_credentials(rl_smtp *smtp, const rl_action_source *source, const rl_entry *entry) {
    const char *both = NULL;
    if (!entry || !rl_read_secret(&both, source, entry))
        return !entry;
    rl_slice password = rl_slice_of(both);
    smtp->user = rl_copy(source->reader.arena, rl_slice_cut(&password, ':'));
    smtp->password = password.data;
    if (!password.data)
        return rl_reject(&source->reader, entry->value->where, "this file must hold USER:PASSWORD");
    return smtp->needs_tls || smtp->is_local ||
           rl_reject(&source->reader, entry->where, "a password crosses a network only with TLS");
}

bool rl_smtp_read(rl_smtp *out, const rl_action_source *source, const rl_entry *user) {
    static const char *const keys[] = {"server",           "from",    "tls",
                                       "credentials_file", "ca_file", NULL};
    const rl_reader *reader = &source->reader;
    const rl_entry *entry = rl_node_get(source->root, "smtp");
    if (entry && !rl_read_map(reader, entry->value, "'smtp'", keys))
        return false;
    const rl_entry *server = entry ? rl_node_get(entry->value, "server") : NULL;
    const rl_entry *from = entry ? rl_node_get(entry->value, "from") : NULL;
    if (!server || !from)
        return rl_reject(reader, (entry ? entry : user)->where,
                         "to send mail, the file needs 'smtp', with a 'server' and a 'from'");
    return rl_read_path(&out->ca_file, source, rl_node_get(entry->value, "ca_file")) &&
           read_server(out, reader, server) && rl_read_text(&out->from, reader, from) &&
           rl_check_mailbox(reader, from->value->where, out->from) &&
           rl_read_flag(&out->needs_tls, reader, rl_node_get(entry->value, "tls")) &&
           read_credentials(out, source, rl_node_get(entry->value, "credentials_file"));
}

static size_t give_message(char *out, size_t size, size_t count, void *context) {
    rl_slice *rest = context;
    size_t length = size * count < rest->length ? size * count : rest->length;
    memcpy(out, rest->data, length);
    *rest = (rl_slice){rest->data + length, rest->length - length};
    return length;
}

static int must_end(void *deed, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d) {
    (void)a, (void)b, (void)c, (void)d;
    return *((const rl_deed *)deed)->must_end;
}

static bool configure(CURL *easy, const rl_smtp *smtp, rl_deed *deed) {
    const rl_curl_number numbers[] = {
        {CURLOPT_UPLOAD, 1},
        {CURLOPT_NOPROGRESS, 0},
        {CURLOPT_USE_SSL, smtp->needs_tls ? CURLUSESSL_ALL : CURLUSESSL_NONE},
        {CURLOPT_TIMEOUT_MS, (rl_deed_time_left(deed) + 999) / 1000},
        {0},
    };
    const rl_curl_pointer pointers[] = {
        {CURLOPT_URL, smtp->url},           {CURLOPT_PROXY, ""},
        {CURLOPT_MAIL_FROM, smtp->from},    {CURLOPT_USERNAME, smtp->user},
        {CURLOPT_PASSWORD, smtp->password}, {CURLOPT_CAINFO, smtp->ca_file},
        {CURLOPT_XFERINFODATA, deed},       {0},
    };
    bool ok = rl_curl.easy_setopt(easy, CURLOPT_READFUNCTION, give_message) == CURLE_OK &&
              rl_curl.easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, must_end) == CURLE_OK;
    ok &= rl_curl_set(easy, numbers, pointers);
    if (smtp->ca_file)
        rl_curl.easy_setopt(easy, CURLOPT_CAPATH, NULL);
    return ok;
}

rl_status rl_smtp_send(const rl_smtp *smtp, rl_strings to, rl_slice message, rl_deed *deed,
                       rl_error *err) {
    rl_status status = rl_curl_load("mail", err);
    if (status != RL_OK)
        return status;
    struct curl_slist *recipients = RL_NEW_ARRAY(&deed->arena, struct curl_slist, to.count);
    for (size_t i = 0; i < to.count; i++)
        recipients[i] = (struct curl_slist){rl_format(&deed->arena, "<%s>", to.items[i]),
                                            i + 1 < to.count ? &recipients[i + 1] : NULL};
    char complaint[CURL_ERROR_SIZE] = "";
    long reply = 0;
    CURLcode result = CURLE_FAILED_INIT;
    CURL *easy = rl_curl.easy_init();
    if (easy && configure(easy, smtp, deed)) {
        rl_curl.easy_setopt(easy, CURLOPT_MAIL_RCPT, recipients);
        rl_curl.easy_setopt(easy, CURLOPT_READDATA, &message);
        rl_curl.easy_setopt(easy, CURLOPT_ERRORBUFFER, complaint);
        result = rl_curl.easy_perform(easy);
        rl_curl.easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &reply);
    }
    rl_curl.easy_cleanup(easy);
    deed->may_retry = !reply || reply / 100 == 4;
    if (result == CURLE_OK)
        return RL_OK;
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "%s%s",
                   complaint[0] ? complaint : rl_curl.easy_strerror(result),
                   reply >= 400 ? rl_format(&deed->arena, " (SMTP status %ld)", reply) : "");
}
