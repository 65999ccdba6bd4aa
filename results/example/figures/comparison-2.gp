# Written by VibeKernel, which will overwrite it. `gnuplot comparison-2.gp` draws it.
set encoding utf8
name = "comparison-2"
formats = "png svg pdf"
longest = 1.0 * 13
heading = "CPU f32 GEMM, 512×512×512, on AMD EPYC (family 26 model 2)"
subheading = "the built-in tuner (blind search, no model)"
x_name = "active minutes"
champion_name = "champion: naive_cycle2 [tuner], 0.2474 TFLOPS"
plot_height = 1.0 * 420
top = 1.0 * 0.2817024
span = 1.0 * 0.173684
$looks << END
29362 0 1
END
$levels << END
0.268288 1 0.268288
0.235915 0 0.235915
END
$runs << END
0.0121 0.0637733 1
0.0314333 0.22104 1
0.041 0.242439 1
0.0600833 0.244129 1
0.104533 0.244173 1
0.1121 0.247673 1
0.173467 0.249804 1
0.173684 0.249804 1

END
$apart << END
END
$means << END
0.01215788 0.0637733 1
0.03169733 0.22104 1
0.04124995 0.242439 1
0.06035519 0.244129 1
0.10464461 0.244173 1
0.11246039 0.247673 1
0.173684 0.249804 1

END
$ends << END
0.173684 0.249804 1 0.249804
END
$champion << END
0.173467 0.247419
END
arm_count = 1
array arm[1]
arm[1] = "naive [tuner]"
level_count = 2
array level[2]
level[1] = "ceiling at 4192 MHz: 0.2683"
level[2] = "OpenBLAS: 0.2359"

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

# Curves by arm. $runs, $apart and $means have the columns: spend, TFLOPS, arm. $ends has each mean's last
# point, its arm and the height of its label. $levels has: TFLOPS, whether it is a ceiling, its label's height.
high = plot_height + 116
letters = longest + 8
do for [i = 1:level_count] { if (strlen(level[i]) > letters) { letters = strlen(level[i]) } }
side = 40 + 6.2 * letters
small = side > 330 ? 330 / side : 1
right = 1.02 * span
pixel = right / (wide - 72 - side * small)

eval headings
set lmargin at screen 72 / wide
set rmargin at screen 1 - side * small / wide
set tmargin at screen 1 - 58 / high
set bmargin at screen 58 / high
set xrange [0:right]
set yrange [0:top]
set xtics tick(span, 9)
set xlabel x_name textcolor rgb ink
set ylabel "best TFLOPS so far" textcolor rgb ink

do for [i = 1:level_count] {
    y = field($levels[i], 1)
    row = field($levels[i], 3)
    dash = field($levels[i], 2) > 0 ? 2 : 3
    set arrow from 0, y to right, y nohead dashtype dash linecolor rgb grey
    set arrow from right, y to right + 18 * pixel, row nohead linewidth 0.8 linecolor rgb grey
    set label level[i] at right + 22 * pixel, row font sprintf(",%.1f", 10 * small) textcolor rgb grey
}
do for [i = 1:arm_count] {
    y = field($ends[i], 2)
    row = field($ends[i], 4)
    set arrow from field($ends[i], 1), y to right, y nohead dashtype (1, 3) linecolor rgb arm_colour(i)
    set arrow from right, y to right + 18 * pixel, row nohead linewidth 1.6 dashtype arm_dash(i) linecolor rgb arm_colour(i)
    set label arm_label(i) at right + 22 * pixel, row font sprintf(",%.1f", 10 * small) textcolor rgb arm_colour(i)
}
# The font has no star, so it is drawn. Its radius is in pixels.
pixel_up = top / plot_height
corner(x, y, r, k) = sprintf("%g, %g", x + r * sin(k * pi / 5) * pixel, y + r * cos(k * pi / 5) * pixel_up)
outline(x, y, r, k) = corner(x, y, k % 2 ? 0.4 * r : r, k) . (k < 10 ? " to " . outline(x, y, r, k + 1) : "")
star(x, y, r) = "set object polygon from " . outline(x, y, r, 0) . " front noclip fillcolor rgb ink fillstyle solid noborder"
do for [i = 1:|$champion|] {
    eval star(field($champion[1], 1), field($champion[1], 2), 8)
    eval star(right - 10 * pixel, 14 * pixel_up, 6)
    set label champion_name at right - 20 * pixel, 14 * pixel_up right textcolor rgb ink front
}
all = sum [i = 1:arm_count] arm_runs(i)
share = all > 200 ? 0.1 : all > 30 ? 0.28 : 0.45

do for [format in formats] {
    eval "set terminal " . terminal(format, high)
    set output name . "." . format
    plot -1, \
        for [i = 1:(|$apart| > 0)] $apart using 1:2 with steps linewidth 0.8 linecolor rgb light, \
        for [i = 1:arm_count * (|$runs| > 0)] $runs using 1:($3 == i ? $2 : NaN) \
            with steps linewidth 0.8 linecolor rgb faded(arm_colour(i), share), \
        for [i = 0:arm_count - 1] $means using 1:($3 == arm_count - i ? $2 : NaN) \
            with steps linewidth 2.4 dashtype arm_dash(arm_count - i) linecolor rgb arm_colour(arm_count - i)
    unset output
}
