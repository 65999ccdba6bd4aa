/* What an agent did, in terms that are the same for every CLI. */
#ifndef VK_AGENT_EVENT_H
#define VK_AGENT_EVENT_H

#include "base/diag.h"

/* Tokens. `input` leaves out the cache, `output` takes in reasoning, and `cache_write_1h` is the part of
 * `cache_write` that was kept for an hour. */
typedef struct {
    int64_t input, output, cache_read, cache_write, cache_write_1h;
} VkUsage;

typedef enum {
    VK_EVENT_SESSION,     /* `session` is known; it is what VkRequest.resume takes */
    VK_EVENT_TEXT,        /* the agent says `text` */
    VK_EVENT_TOOL,        /* it calls the tool `name`; `text` is the gist of the call */
    VK_EVENT_TOOL_RESULT, /* `text` is what a tool answered */
    VK_EVENT_GOAL,        /* `name` is "set", "not-met", "met", "impossible" or "error"; `text` is why */
    VK_EVENT_WORKFLOW, /* `name` is "on" (the mode), "call", or how a workflow ended, such as "completed" */
    VK_EVENT_RETRY,    /* the CLI itself waited `seconds`, up to `time`, after the failure `text` */
    VK_EVENT_RESULT,   /* the CLI's word on its turn: `name` is "done", "failed" or "lost"; `text` is why */

    /* These are for vk_tally_add. */
    VK_EVENT_USAGE,  /* `usage` of the reply `id`, which may come again with more */
    VK_EVENT_TOTAL,  /* `usage` of `model` over the whole session so far, by the CLI's own count */
    VK_EVENT_OPEN,   /* the session's account is incomplete until the next VK_EVENT_CLOSE */
    VK_EVENT_CLOSE,  /* with `estimate`: it stays incomplete */
    VK_EVENT_BILLING /* the session is paid for by a subscription */
} VkEventKind;

/* Strings may be NULL, and are valid only during the handler's call. They are the agent's: pass them through
 * vk_printable before they reach a terminal. */
typedef struct {
    VkEventKind kind;
    double time; /* NAN if unknown */
    const char *session, *id, *model, *role, *name, *text;
    VkUsage usage;
    double seconds;
    bool subagent; /* not the main conversation */
    bool estimate; /* the reply was cut short, so `usage` may be too low */
} VkEvent;

typedef void VkEventHandler(const VkEvent *event, void *data);

#endif
