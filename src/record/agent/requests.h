/* The recorder's end of the agents' requests. See runtime/protocol.h. */
#pragma once

#include "record/agent/shared.h"
#include "record/process/proc.h"

/* The thread that made a request. */
struct sender {
    pid_t pid;
    pid_t tid;
    bool is_known;    /* the ids are valid in the recorder's PID namespace */
    bool is_verified; /* its memory holds the request's proof, so it is safe to patch */
    bool is_gone;     /* it was killed while it waited */
};

struct request_watch {
    uint64_t ticket;
    unsigned age; /* how many calls of requests_tidy() have found its owner dead */
};

/* Calls `serve` for each request that has been posted. Its sender waits for request_answer(). */
void requests_serve(struct control *control, void (*serve)(void *context, struct request *request),
                    void *context);
struct sender request_identify(const struct shared *shared, struct request *request);
void request_answer(struct request *request);

/* Frees the requests of threads that were killed. `watches` has MAX_REQUESTS entries. */
void requests_tidy(struct control *control, struct request_watch *watches);
