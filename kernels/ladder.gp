# Draws ladder.tsv, in the current folder, as ladder.png: a heading for each ladder, and a bar for each rung.
set datafile separator "\t"
set datafile columnheaders

folder(path) = path[1:strstrt(path, "/")]
colour(path) = folder(path) eq "cpu/" ? 0x009e73 : folder(path) eq "f32/" ? 0xe69f00 : \
               folder(path) eq "sm80/" ? 0x56b4e9 : 0x0072b2
opens(path) = strstrt(path, "/1-") > 0
# Called once for each row, in order. The first rung of a ladder leaves room for the heading.
place(row) = (down = (row == 0 ? 0 : down + 1) + 1.4 * opens(strcol("kernel")))
speed(tflops) = tflops < 1 ? sprintf("%.0f GFLOPS", 1000 * tflops) : sprintf("%.1f TFLOPS", tflops)
heading(path) = !opens(path) ? "" : sprintf("%s %s×%s×%s on %s, beside %s", strcol("float"), \
                strcol("m"), strcol("n"), strcol("k"), strcol("device"), strcol("vendor"))

stats "ladder.tsv" using "vs_vendor":(place($0)) nooutput
right = (STATS_max_x > 1 ? STATS_max_x : 1) * 1.02
set terminal pngcairo noenhanced size 1000, 90 + 28 * STATS_max_y font "sans,11"
set output "ladder.png"

set xlabel "median speed, as a multiple of the library's (on a CPU, of one thread)"
set xrange [0:right]
set yrange [STATS_max_y + 0.7:-0.2]
set border 1
set tics nomirror scale 0
set rmargin 22
unset key
set style fill solid noborder

plot "ladder.tsv" using (0):(place($0)):(0):"vs_vendor":(down - 0.38):(down + 0.38):(colour(strcol("kernel"))) \
         :ytic(strcol("kernel")) with boxxyerror linecolor rgb variable, \
     "" using (1):(place($0) - 0.5):(0):(1) with vectors nohead linecolor "gray20", \
     "" using (0):(place($0) - 1):(heading(strcol("kernel"))) with labels left font "sans bold,10", \
     "" using (right):(place($0)):(sprintf("%.2f×   %s", column("vs_vendor"), speed(column("tflops")))) \
         with labels left offset 0.5, 0 font ",10"
