/* What has happened in a run since the last look, in words. */
#ifndef VK_LAUNCH_WATCH_NEWS_H
#define VK_LAUNCH_WATCH_NEWS_H

#include "base/row.h"

/* The label is always ours, so that nothing which an agent says can pass for a score. */
typedef struct {
    double time;
    const char *label;
    char *text;
    int lines; /* how many of them are worth showing */
} VkNewsItem;

typedef struct VkNews VkNews;

/* With `recent`, it skips the older part of long logs. */
VkNews *vk_news_new(const char *folder, const VkRow *manifest, bool recent);
void vk_news_free(VkNews *news);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VkNews, vk_news_free)

/* An array of VkNewsItem, in order of time. A long past comes in pieces. */
GArray *vk_news_take(VkNews *news, GError **error);

/* Whether another piece is waiting. */
bool vk_news_behind(const VkNews *news);

/* One line: the state, the best score, and what is left of the budget. */
char *vk_news_standing(const VkNews *news, const VkRow *manifest, bool alive);

#endif
