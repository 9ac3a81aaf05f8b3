# Compilers, libraries and tools of other releases, from conda-forge. Needs debian.bash.

# conda_packages PACKAGE=VERSION...: sets CONDA_DIR to a directory that has them, or skips.
conda_packages() {
    command -v micromamba >/dev/null || skip_for_lack "micromamba, which installs $1"
    CONDA_DIR=$SDTKIT_CACHE/conda/${1%%=*}-$(cksum <<<"$*" | cut -d' ' -f1)
    mkdir -p "$SDTKIT_CACHE/conda"
    # The packages name their directory in their files, so they cannot be moved into place.
    (
        flock 8
        [ -e "$CONDA_DIR/.complete" ] && exit
        rm -rf "$CONDA_DIR" &&
            micromamba create -q -y -p "$CONDA_DIR" --override-channels -c conda-forge "$@" >&2 &&
            touch "$CONDA_DIR/.complete"
    ) 8>"$CONDA_DIR.lock" || skip_for_download "$*"
}
