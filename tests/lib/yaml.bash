# For tests of pipelines' files.

# yaml FILE FILTER. Debian's python3-yaml is for Debian's python3.
yaml() {
    /usr/bin/python3 -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)' \
        <"$1" | jq -r "$2"
}
