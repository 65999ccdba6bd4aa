#!/usr/bin/env bash
# Reduces the rows of `vk-gemm --vendor --repeat N` to one for each kernel and shape.
set -euo pipefail
awk '!/^kernel\t/ || NR == 1' |
    LC_ALL=C datamash --headers --narm --format %.4g --group kernel,device,float,m,n,k \
        unique status,vendor median tflops,vendor_tflops,vs_vendor max norm_error |
    sed -E '1s/[A-Za-z]+\(([a-z_]+)\)/\1/g'
