#!/usr/bin/env bash
# Takes the layers through every way in which their threads meet a program's, while the job is steered. It is meant for
# ThreadSanitizer; without that, it finds only deadlocks and crashes.
# usage: threads-in-the-layer.sh BIN_FOLDER STAND_INS_FOLDER LAVAPIPE_MANIFEST
set -euo pipefail
export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd VK_ICD_FILENAMES=$3

PATH=$1:$PATH
work=$(mktemp -d)
trap 'gpuleash history limit >/dev/null; rm -rf "$work"' EXIT
cd "$work"
export XDG_RUNTIME_DIR=$work XDG_STATE_HOME=$work/state XDG_CONFIG_HOME=$work/config XDG_CACHE_HOME=$work/cache
export POCL_CACHE_DIR=$1/../share/pocl-cache

steered() {
    gpuleash run --quiet --report report.json -- "$@" >/dev/null &
    while kill -0 $! 2>/dev/null; do
        for change in "cap 5" "pause --all" "resume --all" "cap auto" "cap off"; do
            gpuleash $change >/dev/null 2>&1 || true
            sleep 0.03
        done
    done
    wait $!
    # On a busy machine, a brief program can end before its launches have all been checked.
    grep -qzP '"notes": \[\s*("[^"]* not checked in time"\s*)?\]' report.json
}

for scenario in threads userEvents outOfOrder waysToWait launchesInCallback; do
    steered gpuleash-client $scenario
done
steered gpuleash-load rounds=1 launches=5000 queues=3 burst=200 upload=128 wait=read
steered gpuleash-load launches=1500 costs=turns period=100 queues=2 burst=7 wait=event
for scenario in stream waitBeforeSignal devicesAndThreads groups; do
    steered gpuleash-vulkan-client $scenario
done
for scenario in "table threads 2" "perThread threads 1" "hip graphs" "table byTurns 10" "hip endings"; do
    steered env LD_LIBRARY_PATH="$2" gpuleash-cuda-client $scenario
done
