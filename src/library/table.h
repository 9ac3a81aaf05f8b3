/* The table of sites in every loaded binary. It keeps each site in line with the subscriptions. */
#pragma once

/* Makes the sites that match the glob, or none for NULL, write to the program's own trace. */
int table_record(const char *pattern);
