/*
 * The build puts this before every file of the agent. A symbol that might be in another file would
 * be reached through a GOT, and nothing relocates the agent.
 */
#ifndef __ASSEMBLER__
#pragma GCC visibility push(hidden)
#endif
