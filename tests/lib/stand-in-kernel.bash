# stand_in_kernel DIRECTORY: makes enough of a kernel tree for stap -r DIRECTORY with -L or -p2.
stand_in_kernel() {
    mkdir -p "$1/include/config"
    printf '%s=y\n' CONFIG_UPROBES CONFIG_ARCH_SUPPORTS_UPROBES CONFIG_TRACEPOINTS >"$1/.config"
    : >"$1/Module.symvers"
    echo 6.1.0 >"$1/include/config/kernel.release"
}
