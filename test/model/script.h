/* What the scripted model says and when. test/model/README.md has the language. */
#ifndef MODEL_SCRIPT_H
#define MODEL_SCRIPT_H

#include "agent/event.h"

#include <jansson.h>

/* Strings are the script's, and last. */
typedef struct {
    const char *text;
    const char *command;      /* for the CLI's shell tool */
    const char *tool, *input; /* or any tool, with its input as JSON */
    const char *fault;
    const char *model; /* NULL: the one that was asked for */
    VkUsage usage;
    double delay;
    int number; /* of the request, from 1 */
} Reply;

void script_load(const char *path);

/* `prompts` is all that the user's side has said in the conversation, tool results apart. */
Reply script_reply(const char *prompts, bool watchdog);

#endif
