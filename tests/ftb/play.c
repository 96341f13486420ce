#include "ftb/play.h"

#include <sys/wait.h>

enum { PATIENCE_S = 100, MOST_SCENES = 128 };

static struct {
    const char *name;
    void (*play)(void);
} scenes[MOST_SCENES];
static size_t scene_count;

void add_scene(const char *name, void (*scene)(void)) {
    CHECK(scene_count < MOST_SCENES);
    scenes[scene_count].name = name;
    scenes[scene_count++].play = scene;
}

void same(long got, long wanted, const char *what, const char *file, int line) {
    if (got == wanted)
        return;
    fprintf(stderr, "%s:%d: %s: %ld, not %ld\n", file, line, what, got, wanted);
    _exit(1);
}

void same_text(const char *got, const char *wanted, const char *file, int line) {
    same(strcmp(got, wanted), 0, got, file, line);
}

FTB_client_t info_of(const char *name, const char *style) {
    FTB_client_t info = {.event_space = "Test.Play.Scene"};
    snprintf(info.client_name, sizeof info.client_name, "%s", name);
    snprintf(info.client_subscription_style, FTB_MAX_SUBSCRIPTION_STYLE, "FTB_SUBSCRIPTION_%s",
             style);
    return info;
}

FTB_client_handle_t join_as(FTB_client_t info) {
    static const FTB_event_info_t events[] = {{"A", "Info"}, {"B", "error"}, {"LAST", "fatal"}};
    FTB_client_handle_t client;
    OK(FTB_Connect(&info, &client));
    OK(FTB_Declare_publishable_events(client, NULL, events, 3));
    return client;
}

FTB_client_handle_t join(const char *style) {
    return join_as(info_of(style, style));
}

FTB_subscribe_handle_t listen_for(FTB_client_handle_t client, const char *subscription) {
    FTB_subscribe_handle_t handle;
    OK(FTB_Subscribe(&handle, client, subscription, NULL, NULL));
    return handle;
}

FTB_event_handle_t say(FTB_client_handle_t client, const char *name, const char *payload) {
    FTB_event_properties_t properties = {.event_type = 1};
    snprintf(properties.event_payload, FTB_MAX_PAYLOAD_DATA, "%s", payload);
    FTB_event_handle_t handle;
    OK(FTB_Publish(client, name, &properties, &handle));
    return handle;
}

void say_many(FTB_client_handle_t client, const char *name, int count) {
    while (count--)
        say(client, name, "");
}

FTB_receive_event_t hear(FTB_subscribe_handle_t subscription) {
    FTB_receive_event_t event;
    int code;
    while ((code = FTB_Poll_event(subscription, &event)) == FTB_GOT_NO_EVENT)
        usleep(200);
    OK(code);
    return event;
}

/* False for LAST. */
static bool note(char names[64], const FTB_receive_event_t *event) {
    if (strcmp(event->event_name, "LAST") == 0)
        return false;
    size_t length = strlen(names);
    snprintf(names + length, 64 - length, "%s", event->event_name);
    return true;
}

const char *hear_until_last(FTB_subscribe_handle_t subscription) {
    static char names[64];
    names[0] = '\0';
    for (FTB_receive_event_t event; event = hear(subscription), note(names, &event);)
        continue;
    return names;
}

static int count(FTB_receive_event_t *event, void *context) {
    tally *seen = context;
    return note(seen->names, event) ? -1 : sem_post(&seen->last);
}

void count_into(tally *out, FTB_client_handle_t client, const char *subscription) {
    *out = (tally){0};
    sem_init(&out->last, 0, 0);
    OK(FTB_Subscribe(&out->handle, client, subscription, count, out));
}

const char *wait_for_last(tally *seen) {
    OK(sem_wait(&seen->last));
    return seen->names;
}

int thread_count(void) {
    FILE *status = fopen("/proc/self/status", "re");
    long threads = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, "Threads:", 8) == 0)
            threads = strtol(line + 8, NULL, 10);
    fclose(status);
#ifdef __SANITIZE_THREAD__
    threads -= threads > 1; /* it starts one of its own along with the program's first */
#endif
    return (int)threads;
}

int end_of(pid_t child) {
    int status = 0;
    SAME(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

void cue(const char *line) {
    puts(line);
    fflush(stdout);
    CHECK(getchar() == '\n');
}

static void give_up_in_time(void) {
    alarm(PATIENCE_S);
}

int main(int argc, char **argv) {
    give_up_in_time();
    pthread_atfork(NULL, NULL, give_up_in_time);
    for (size_t i = 0; i < scene_count && argc == 2; i++)
        if (strcmp(scenes[i].name, argv[1]) == 0) {
            scenes[i].play();
            return 0;
        }
    fputs("usage: play SCENE\n", stderr);
    return 2;
}
