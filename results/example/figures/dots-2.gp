# Written by VibeKernel, which will overwrite it. `gnuplot dots-2.gp` draws it.
set encoding utf8
name = "dots-2"
formats = "png svg pdf"
longest = 1.0 * 13
heading = "CPU f32 GEMM, 512×512×512, on AMD EPYC (family 26 model 2)"
subheading = "the built-in tuner (blind search, no model)"
y_name = "TFLOPS"
low = 1.0 * 0.24680045
top = 1.0 * 0.24803755
$looks << END
29362 0 1
END
$dots << END
0.247419 1 0
END
$means << END
0.247419 1 NaN NaN
END
$rules << END
END
arm_count = 1
array arm[1]
arm[1] = "naive [tuner]"
level_count = 1
array level[1]
level[1] = "0.2474"

# What all figures share. Sizes are in pixels of a canvas 900 wide, which prints 7 inches wide.
ink = 0x222222
grey = 0x777777
light = 0xbbbbbb
wide = 900.0

# The options of each format's terminal, and the factor that gives its markers one size.
common = " noenhanced font 'Arial,10' background '#ffffff'"
terminal(f, high) = \
    f eq "png" ? sprintf("pngcairo size %d,%d fontscale 2 linewidth 2", 2 * wide, 2 * high) . common : \
    f eq "svg" ? sprintf("svg size %d,%d dynamic fontscale 1.33", wide, high) . common : \
    sprintf("pdfcairo size %.3fin,%.3fin fontscale 0.5625 linewidth 1.125", wide / 128, high / 128) . common
marker(f) = f eq "png" ? 2.2 : f eq "svg" ? 0.8 : 0.6

# Takes a colour and how much of it shows, from 0 to 1.
faded(colour, share) = int(colour) + (int(255 * (1 - share)) << 24)

set border 3 linecolor rgb grey
set tics nomirror out scale 0.5 textcolor rgb ink
set format "%g"
set grid ytics linetype 1 linecolor rgb 0xececec
unset key

headings = 'set label 1 heading at screen 14 / wide, 1 - 18 / high font "Arial Bold,11" textcolor rgb ink; ' . \
    'set label 2 subheading at screen 14 / wide, 1 - 37 / high textcolor rgb grey'

# A round step that gives an axis of this span at most `most` steps.
decade(rough) = 10.0 ** floor(log10(rough))
round_up(rough) = decade(rough) * (rough > 5 * decade(rough) ? 10 : rough > 2 * decade(rough) ? 5 : 2)
tick(span, most) = round_up(1.0 * span / most)

# What the figures of a study share. For each arm, $looks has its colour, how many arms before it have that
# colour too, and its runs.
field(line, f) = real(word(line, f))
# gnuplot asks for the looks of an arm even in a loop over none.
look(i, f) = i < 1 || i > arm_count ? 0 : int(field($looks[int(i)], f))
arm_colour(i) = look(i, 1)
arm_dash(i) = 11 + look(i, 2) % 4
arm_runs(i) = look(i, 3)
arm_label(i) = sprintf("%s, n = %d", arm[int(i)], arm_runs(i))

set dashtype 11 solid
set dashtype 12 (5, 3)
set dashtype 13 (1.5, 2)
set dashtype 14 (7, 2, 1.5, 2)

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
