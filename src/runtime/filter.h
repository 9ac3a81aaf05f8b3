/* Runs a seccomp filter as the kernel does. */
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>

/* Returns the filter's verdict. A program that the kernel would refuse may give any. */
__attribute__((visibility("hidden"))) uint32_t
filter_run(const struct sock_filter *program, size_t length, const struct seccomp_data *call);
