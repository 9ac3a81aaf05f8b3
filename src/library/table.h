/* The sites of every loaded binary, kept as the program wishes them. */
#pragma once

/* Has the sites that match the glob write to the program's own trace. NULL is for none. */
int table_record(const char *pattern);
