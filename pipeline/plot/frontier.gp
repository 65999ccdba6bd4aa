# Result against spend. $dots has the columns: spend, result, arm. $means has the same, and the interval.
high = arm_count > 20 ? 136.0 + 20 * arm_count : 536.0
side = 64 + 6.2 * (longest + 8)
small = side > 340 ? 340 / side : 1
array shapes = [13, 5, 9, 7, 11, 15]

eval headings
set lmargin at screen 78 / wide
set rmargin at screen 1 - side * small / wide
set tmargin at screen 1 - 58 / high
set bmargin at screen 58 / high
set xrange [-0.015 * span:1.04 * span]
set yrange [low:top]
set xtics tick(span, 9)
set xlabel x_name textcolor rgb ink
set ylabel y_name textcolor rgb ink
key_font = sprintf(",%.1f", 10 * small)
set key at graph 1.02, 1 left top Left reverse samplen 2 spacing 1.3 / small font key_font textcolor rgb ink

do for [format in formats] {
    eval "set terminal " . terminal(format, high)
    set output name . "." . format
    plot $dots using 1:2:(faded(arm_colour($3), arm_runs($3) > 30 ? 0.2 : 0.4)) \
            with points pointtype 7 pointsize 0.6 * marker(format) linewidth 0.01 linecolor rgb variable notitle, \
        $frontier using 1:2 with steps dashtype 2 linewidth 1.3 linecolor rgb grey title "frontier", \
        $means using 1:(valid(4) ? $4 : $2):(0):(valid(4) ? $5 - $4 : 0):(arm_colour($3)) \
            with vectors nohead linewidth 1.5 linecolor rgb variable notitle, \
        for [i = 1:arm_count] $means every ::i - 1::i - 1 using 1:2 \
            with points pointtype shapes[1 + (i - 1) % |shapes|] pointsize 1.5 * marker(format) linecolor rgb arm_colour(i) title arm_label(i)
    unset output
}
