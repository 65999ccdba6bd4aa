#!/usr/bin/env bash
# Writes seeds/fingerprints.tsv to stdout, from the unpacked sources of four libraries.
# Usage: fingerprints.sh CUTLASS/include EIGEN OPENBLAS GEMMLOWP
# The shipped table is of CUTLASS 4.3.5, Eigen 3.4.0, OpenBLAS 0.3.21 and gemmlowp e844ffd.
set -euo pipefail
export LC_ALL=C
tool=$(realpath "$(dirname "$0")/../../../bin/vk-checklib")

# of NAME FOLDER FIND-ARGUMENTS...
of() {
    (cd "$2" && find "${@:3}" -type f | sort | xargs "$tool" --fingerprint "$1")
}

# Left out is what the hardware dictates, and so everybody writes alike: descriptors' bits, register transposes.
{
    of CUTLASS "$1" cutlass ! -path '*/conv/*' ! -path '*/experimental/*'
    of CuTe "$1" cute ! -name '*_desc.hpp'
    of Eigen "$2" Eigen/src/Core ! -path '*/arch/*'
    of OpenBLAS "$3" kernel/{generic,x86_64,arm64} driver/level3 interface -regextype awk \
        -regex '.*/((s|d|sb)?gemm.*|level3(_thread)?)\.c'
    of gemmlowp "$4" internal
} | awk 'NR == 1 || !/^library\t/'
