/* See namesake.c. */
int level = 999;
int limit = 7;
int depth = 8;

int exported_level(void)
{
    return level;
}
