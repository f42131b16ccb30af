#!/bin/sh
# Runs in a folder from `record.ts prepare`, on a machine with a GPU, and leaves Nsight Compute's tables in $1.
set -e
metrics=
for operation in ld st atom; do
  metrics=$metrics,l1tex__t_sectors_pipe_lsu_mem_global_op_$operation.sum
  metrics=$metrics,l1tex__data_pipe_lsu_wavefronts_mem_shared_op_$operation.sum
  metrics=$metrics,l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_$operation.sum
done
ncu --clock-control none --cache-control none --section SourceCounters --metrics "${metrics#,}" \
  --force-overwrite --export report --page source --csv ./launch probe.cubin > "$1/source.csv"
ncu --import report.ncu-rep --page raw --csv --print-units base > "$1/raw.csv"
ncu --version > "$1/version.txt"
