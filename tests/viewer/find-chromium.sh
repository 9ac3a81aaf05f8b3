# shellcheck shell=sh
# Sets CHROMIUM, which browser.js starts; to nothing if there is none.
CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v chromium-browser || true)}
export CHROMIUM
