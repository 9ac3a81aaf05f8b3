# Include this file, extend .sdtkit-gate, and set SDTKIT_REPOSITORY and SDT_PACKAGES.
# doc/ci.md has an example.
.sdtkit-gate:
  # Debian 12 with git.
  image: buildpack-deps:bookworm-scm
  variables:
    SDTKIT_REF: main
    SDT_OPTIONS: ""
    SDT_BASELINE: ""
    SDT_COVER: ""
  script:
    - command -v git || { apt-get -qq update && apt-get -qq install git; }
    - sdtkit_source=$(mktemp -d)
    - git clone --quiet --depth 1 --branch "$SDTKIT_REF" -- "$SDTKIT_REPOSITORY" "$sdtkit_source"
    - >-
      "$sdtkit_source/ci/probe-gate" --baseline="$SDT_BASELINE" --cover="$SDT_COVER"
      --cache=.sdtkit-gate $SDT_OPTIONS $SDT_PACKAGES
  cache:
    key: sdtkit-gate-$CI_JOB_NAME_SLUG-$SDTKIT_REF
    when: always
    paths:
      - .sdtkit-gate/
  artifacts:
    when: always
    paths:
      - sdt-reports/
    reports:
      junit: sdt-reports/junit*.xml
