# Draws ladder.tsv, in the current folder, as ladder.png: a bar for each rung, a colour for each ladder.
set datafile separator "\t"
set datafile columnheaders
stats "ladder.tsv" using "vs_vendor" nooutput
set terminal pngcairo noenhanced size 1000, 130 + 30 * STATS_records font "sans,11"
set output "ladder.png"

folder(path) = path[1:strstrt(path, "/")]
colour(path) = folder(path) eq "cpu/" ? 0x009e73 : folder(path) eq "f32/" ? 0xe69f00 : \
               folder(path) eq "sm80/" ? 0x56b4e9 : 0x0072b2
right = (STATS_max > 1 ? STATS_max : 1) * 1.04

set title "Each rung beside the vendor library"
set xlabel "speed as a multiple of cuBLAS, or of one thread of OpenBLAS (median)"
set xrange [0:right]
set yrange [STATS_records - 0.4:-0.6]
set border 1
set tics nomirror scale 0
set rmargin 52
unset key
set style fill solid noborder
set arrow from 1, graph 0 to 1, graph 1 nohead dashtype 2 linecolor "gray30" front

plot "ladder.tsv" using (0):0:(0):"vs_vendor":($0 - 0.35):($0 + 0.35):(colour(strcol("kernel"))):ytic(strcol("kernel")) \
         with boxxyerror linecolor rgb variable, \
     "" using (right):0:(sprintf("%.2f×  %s TFLOPS, %s", column("vs_vendor"), strcol("tflops"), strcol("device"))) \
         with labels left offset 0.5, 0 font ",10"
