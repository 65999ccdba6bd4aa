/* A run's live folders, at a path that says nothing of it, and their copies in the archive:
 *
 *     main/work, main/home   the workspace and the HOME of whoever may write to it
 *     side-N/work, home      the same for a conversation that may not
 *     tools/                 read-only: the client of ./task1.sh, its socket, the agent's program
 *
 * Nothing may write to the workspace while its worker runs. Failure is fatal. */
#ifndef VK_LAUNCH_BOX_H
#define VK_LAUNCH_BOX_H

#include "launch/tree.h"

typedef struct {
    char *archive, *logs;
    char *root, *main, *tools;
    char *saved;        /* the workspace's copy in the archive */
    const char *manual; /* the name under which the agent looks for its manual */
} VkBox;

/* What a copy of a workspace takes. */
extern const VkQuota vk_workspace_quota;

/* The manual's name for every agent. */
#define VK_MANUAL "AGENTS.md"

/* Takes up the run's box, or builds it from the archive. */
VkBox *vk_box_open(const char *archive, const char *manual);
void vk_box_free(VkBox *box);

/* Removes the live folders. */
void vk_box_discard(VkBox *box);

/* A clean workspace with a history of its own, and an empty HOME. */
void vk_box_renew(VkBox *box);

/* Brings the archive's copies up to date. The history's copy is made apart, as it is seldom needed. */
void vk_box_save(VkBox *box);
void vk_box_save_history(VkBox *box);

/* Gives the folder `work` the workspace's history, without its settings and hooks. */
void vk_box_copy_history(const VkBox *box, const char *work);

/* The hash of src/ when it was last saved. */
char *vk_box_tree(const VkBox *box);

/* A path in the workspace. It is valid for as long as the process lives. */
VkPlace vk_box_place(const VkBox *box, const char *relative);

#endif
