# Written by VibeKernel, which will overwrite it. `gnuplot frontier-2.gp` draws it.
set encoding utf8
name = "frontier-2"
formats = "png svg pdf"
longest = 1.0 * 13
heading = "CPU f32 GEMM, 512×512×512, on AMD EPYC (family 26 model 2)"
subheading = "the built-in tuner (blind search, no model)"
y_name = "TFLOPS"
x_name = "active minutes"
low = 1.0 * 0.24680045
top = 1.0 * 0.24803755
span = 1.0 * 0.173684
$looks << END
29362 0 1
END
$dots << END
0.173684 0.247419 1
END
$means << END
0.173684 0.247419 1 NaN NaN
END
$frontier << END
0.173684 0.247419
0.18063136 0.247419

END
arm_count = 1
array arm[1]
arm[1] = "naive [tuner]"
level_count = 0
array level[1]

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
