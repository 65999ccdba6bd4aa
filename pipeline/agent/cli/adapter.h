/* All that differs between the CLIs. Each has one file that fills this in. */
#ifndef VK_AGENT_CLI_ADAPTER_H
#define VK_AGENT_CLI_ADAPTER_H

#include "agent/cli/agent.h"
#include "agent/usage/emit.h"

/* How long a command may take unless the agent says otherwise: a slow kernel's score, or a wait for the
 * device, outlasts the CLIs' defaults. */
enum { VK_COMMAND_MS = 600 * 1000 };

/* For a CLI whose wait for a reply cannot be unlimited. It is the bench that ends a silence. */
enum { VK_REPLY_MS = 24 * 3600 * 1000 };

/* What a CLI is started with, besides its arguments. */
typedef struct {
    const VkAgentRequest *request; /* with its defaults filled in */
    const char *url;               /* of the model, as seen inside the sandbox */
    const VkApi *api;              /* the one of its APIs that it is to speak */
    const char *retries;           /* of a failed request, by the CLI itself */
} VkLaunch;

struct VkAdapter {
    const char *package;                 /* in npm */
    const char *needs;                   /* a program that it runs, or NULL */
    const char *const *efforts;          /* NULL if there are none */
    const VkApi *apis[VK_API_COUNT + 1]; /* those that it speaks, the best first, ending in NULL */
    const char *transcripts;             /* a folder under HOME, or NULL */
    const char *lost;          /* a regular expression for its complaint that a session cannot be resumed */
    const char *settings_file; /* under HOME, or NULL; it gets the value of $SETTINGS */
    bool undated;              /* its stream has no times */
    bool exits_failed;         /* its exit status is 1 even after an error from which it recovered */
    bool prints_late;          /* it may send a request before it has printed the last reply and its usage */

    /* NULL, or the model for its watchdog and a method's judges. It serves only beside the models that the
     * regular expression `own_models` matches, since another maker's server does not have it. */
    const char *small_model, *own_models;

    /* NULL, or pairs that end in NULL: a model, and the one that the CLI always asks in its place. */
    const char *const *substitutes;

    void (*arguments)(const VkLaunch *launch, GStrvBuilder *words);
    void (*environment)(const VkLaunch *launch, GStrvBuilder *variables); /* may be NULL */

    /* Emits the events of a line of the CLI's stream or transcript. False if the line is not this CLI's. */
    bool (*decode)(VkDecoder *decoder, VkJson line, const char *type);
};

/* All the CLIs, ending in NULL (registry.c). */
extern const VkAgent *const vk_agents[];

/* The request, with the agent's defaults where it has none. */
VkAgentRequest vk_request_filled(const VkAgent *agent, const VkAgentRequest *request);

/* Whether the model is one of the CLI's own maker. */
bool vk_agent_owns(const VkAgent *agent, const char *model);

/* $VK_CLI_RETRIES, or its default. */
const char *vk_agent_retries(void);

void vk_add_word(GStrvBuilder *words, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
