# shellcheck shell=sh
# usage: sh ignored.sh PATH [OPTION]
# Prints something if git ignores PATH, or would once the project is in a repository.
set -eu
command -v git >/dev/null || exit 0
if ! git rev-parse --git-dir >/dev/null 2>&1; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    git init --quiet --bare "$work"
    export GIT_DIR="$work" GIT_WORK_TREE=.
fi
git check-ignore ${2:+"$2"} -- "$1" || [ $? = 1 ]
