#!/usr/bin/env bats

load provider
load ../lib/debian

@test "PostgreSQL has the same probes as when built with dtrace" {
    copy_source postgresql-15
    for tool in dtrace sdtkit-dtrace; do
        mkdir "../$tool"
        (
            cd "../$tool"
            ../source/configure -q --enable-dtrace --without-readline --without-zlib DTRACE="$(command -v $tool)" CFLAGS=-O0
            make -s -C src/backend generated-headers
            make -s -j2 -C src/backend
            keep_build $tool src/backend/postgres src/backend/utils/probes.h
        )
    done
    assert_same_builds 57
    sdtkit verify --against src/backend/utils/probes.d ../sdtkit-dtrace/src/backend/postgres
}
