#!/bin/sh
# Runs a command with Oclgrind as its only OpenCL device, and fails unless Oclgrind's log is empty.
# The `oclgrind` program is of no use here: it catches only programs that are linked with OpenCL.
# Exits with 77 where Oclgrind is not installed.
set -eu

driver=$(find /usr/lib/oclgrind /usr/lib64/oclgrind /usr/local/lib -maxdepth 1 -name liboclgrind-rt-icd.so \
    2>/dev/null | head -n 1)
if [ -z "$driver" ]; then
    echo "skipped: Oclgrind is not installed"
    exit 77
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
echo "$driver" >"$work/oclgrind.icd"

# Each OpenCL context opens the log afresh, which would empty a file, so the log is a pipe.
export OCL_ICD_VENDORS="$work" XDG_CACHE_HOME="$work" QUERN_DEVICE=opencl
export OCLGRIND_DATA_RACES=1 OCLGRIND_LOG=/dev/fd/3
status=0
{ log=$("$@" 3>&1 >&4) || status=$?; } 4>&1
if [ -n "$log" ]; then
    echo "Oclgrind's log is not empty:"
    echo "$log" | head -n 60
    exit 1
fi
exit "$status"
