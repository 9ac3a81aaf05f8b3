# shellcheck shell=sh
# usage: sh ignored.sh PATH [OPTION]
# Prints something if git ignores PATH, or would once the project is in a repository.
set -eu
command -v git >/dev/null || exit 0
# A repository that ignores the whole project is not the project's.
if ! prefix=$(git rev-parse --show-prefix 2>/dev/null) ||
    { [ -n "$prefix" ] && git -C "$(git rev-parse --show-toplevel)" check-ignore -q -- "${prefix%/}"; }; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    git init --quiet --bare "$work"
    export GIT_DIR="$work" GIT_WORK_TREE=.
fi
git check-ignore ${2:+"$2"} -- "$1" || [ $? = 1 ]
