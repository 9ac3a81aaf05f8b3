/* Gives a probe's arguments the names and descriptions that its prose has for them. */
#pragma once

#include "provider/prose.h"

/*
 * Names the arguments from a list that starts the text: "(int position, int value)" or
 * "position, value". Returns the text after the list, or all of it if that gave no new name.
 */
const char *prose_take_name_list(struct prose *prose, const char *text);
/* Takes the @param tags, or else the items of a list, out of the prose. */
void prose_take_items(struct prose *prose);
/* Takes the prose from `start` on as the argument's name, or else as its description. */
void prose_take_for_argument(struct prose *prose, size_t start, struct argument *argument);
