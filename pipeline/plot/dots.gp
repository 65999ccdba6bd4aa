# A row for each arm. $dots has the columns: result, arm, scatter. $means has: mean, arm, its interval.
high = 120.0 + arm_count * (arm_count > 12 ? 28 : 42)
side = 34 + 6.2 * (longest + 8)
small = side > 400 ? 400 / side : 1

eval headings
set lmargin at screen side * small / wide
set rmargin at screen 1 - 76 / wide
set tmargin at screen 1 - 58 / high
set bmargin at screen 58 / high
set xrange [low:top]
set yrange [arm_count + 0.5:0.5]
set xtics tick(top - low, 8)
set xlabel y_name textcolor rgb ink
set border 1
unset ytics
set grid xtics noytics

do for [i = 1:arm_count] {
    set label arm_label(i) at graph 0, first i right offset -1.5, 0 font sprintf(",%.1f", 10 * small) textcolor rgb arm_colour(i)
    set label level[i] at screen 1 - 16 / wide, first i right textcolor rgb ink
}
set label "mean" at screen 1 - 16 / wide, graph 1 right offset 0, 0.2 textcolor rgb grey
do for [i = 1:|$rules|] {
    y = field($rules[i], 1)
    set arrow from screen 14 / wide, first y to screen 1 - 14 / wide, first y nohead linecolor rgb light
}

do for [format in formats] {
    eval "set terminal " . terminal(format, high)
    set output name . "." . format
    plot $dots using 1:($2 + 0.55 * $3):(faded(arm_colour($2), arm_runs($2) > 30 ? 0.3 : 0.6)) \
            with points pointtype 7 pointsize 0.8 * marker(format) linewidth 0.01 linecolor rgb variable, \
        $means using (valid(3) ? $3 : $1):2:(valid(3) ? $4 - $3 : 0):(0):(arm_colour($2)) \
            with vectors nohead linewidth 2 linecolor rgb variable, \
        $means using 1:2:(arm_colour($2)) with points pointtype 13 pointsize 1.6 * marker(format) linecolor rgb variable, \
        $means using 1:2 with points pointtype 12 pointsize 1.6 * marker(format) linewidth 0.8 linecolor rgb ink
    unset output
}
