# shellcheck shell=sh
# usage: sh diff.sh FILE <NEW-TEXT
# patch takes a name with a space only if a tab ends it.
case $1 in *' '*) end=$(printf '\t') ;; *) end= ;; esac
if [ -e "$1" ]; then old=./$1 label=a/$1$end; else old=/dev/null label=/dev/null; fi
LC_ALL=C diff -u --label "$label" --label "b/$1$end" "$old" - || [ $? = 1 ]
