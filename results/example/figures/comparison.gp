# Written by VibeKernel, which will overwrite it. `gnuplot comparison.gp` draws it.
set encoding utf8
name = "comparison"
formats = "png svg pdf"
longest = 1.0 * 32
heading = "CUDA f16 GEMM, 4096×4096×4096, on NVIDIA H100 80GB HBM3"
subheading = "the built-in tuner (blind search, no model)"
x_name = "active minutes"
champion_name = "champion: naive_cycle2_h100 [tuner], 766.0 TFLOPS"
plot_height = 1.0 * 420
top = 1.0 * 901.51635
span = 1.0 * 0.889607
$looks << END
3351176 0 6
15113984 0 6
2236962 0 6
29362 0 1
END
$levels << END
858.587 1 858.587
759.627 0 744.95403
END
$runs << END
0.0902833 4.07496 1
0.125767 38.5433 1
0.157383 275.955 1
0.205933 510.252 1
0.275583 718.509 1
0.279163 718.509 1

0.074 4.06779 1
0.09095 38.5769 1
0.102133 275.596 1
0.1506 512.56 1
0.195883 716.803 1
0.199832 716.803 1

0.0737667 4.06836 1
0.09075 38.5085 1
0.10205 275.721 1
0.151217 510.815 1
0.173333 717.18 1
0.177898 717.18 1

0.0739333 4.06896 1
0.0910333 38.5811 1
0.1024 360.994 1
0.14215 468.472 1
0.185567 607.616 1
0.189298 607.616 1

0.0739 4.0691 1
0.0912167 38.4744 1
0.103033 202.321 1
0.141533 498.373 1
0.16425 718.515 1
0.167699 718.515 1

0.07425 4.06846 1
0.0916167 38.4744 1
0.103883 203.613 1
0.11515 499.221 1
0.137967 718.156 1
0.14236 718.156 1

0.0738833 4.07246 2
0.0910833 38.36 2
0.122833 358.782 2
0.160817 500.718 2
0.183717 718.128 2
0.188109 718.128 2

0.0736667 4.0693 2
0.0911833 38.5455 2
0.10295 277.828 2
0.141817 459.526 2
0.1855 715.809 2
0.189378 715.809 2

0.0738667 4.06976 2
0.09115 38.5401 2
0.1227 267.448 2
0.1622 322.179 2
0.195867 489.127 2
0.228133 614.928 2
0.231832 614.928 2

0.07395 4.0694 2
0.0913667 38.5515 2
0.1028 361.032 2
0.137317 616.113 2
0.140975 616.113 2

0.0739167 4.06855 2
0.0916333 38.5452 2
0.103383 361.478 2
0.1428 490.136 2
0.154333 490.491 2
0.165767 616.422 2
0.169896 616.422 2

0.07395 4.07049 2
0.0914333 38.5574 2
0.103867 203.625 2
0.143967 487.831 2
0.167717 716.065 2
0.173423 716.065 2

0.07385 4.06833 3
0.0907667 38.542 3
0.10245 276.284 3
0.22683 276.284 3

0.0736667 4.07181 3
0.0905667 38.5884 3
0.101917 276.346 3
0.20265 361.373 3
0.206499 361.373 3

0.0740167 4.06985 3
0.0909833 38.3819 3
0.1025 277.112 3
0.207833 277.112 3

0.0737167 4.07534 3
0.0907333 38.5838 3
0.102483 360.751 3
0.203283 362.061 3
0.207038 362.061 3

0.0739167 4.07006 3
0.091 38.5707 3
0.1028 201.507 3
0.209299 201.507 3

0.0738833 4.07027 3
0.09095 38.4346 3
0.102833 202.348 3
0.205167 203.691 3
0.209764 203.691 3

0.0975333 4.06807 4
0.140067 38.7309 4
0.1788 277.849 4
0.2333 491.607 4
0.32445 711.311 4
0.38455 748.919 4
0.443367 762.157 4
0.770283 766.771 4
0.889607 766.771 4

END
$apart << END
END
$means << END
0.073978195 2.0344033 1
0.074676102 3.390445 1
0.090727975 4.069605 1
0.091425882 27.047387 1
0.09212379 32.78171 1
0.1025924 165.55579 1
0.10329031 192.86356 1
0.10398822 220.38666 1
0.11515474 269.65466 1
0.12632126 275.39938 1
0.13818569 311.88855 1
0.14167522 361.23055 1
0.14237313 379.14355 1
0.15074802 418.63755 1
0.15144593 457.81988 1
0.15772709 497.3885 1
0.16470617 534.07883 1
0.17377897 568.473 1
0.18564339 591.66367 1
0.19611201 625.70417 1
0.20658062 664.75367 1
0.27567346 699.46317 1
0.279163 699.46317 1

0.07418624 4.0699933 2
0.09157364 32.770508 2
0.09215322 38.516617 2
0.10316524 132.14378 2
0.10374482 185.96592 2
0.1043244 213.47718 2
0.12287096 305.03217 2
0.13736046 347.54567 2
0.1419971 377.82867 2
0.14315626 399.27167 2
0.14431542 446.63933 2
0.15474786 446.6985 2
0.16112324 470.3545 2
0.1622824 479.47633 2
0.16633946 500.46483 2
0.1680782 538.50383 2
0.18372686 574.73883 2
0.18604518 617.45267 2
0.19589804 645.27733 2
0.22835452 666.24417 2
0.231832 666.24417 2

0.07371975 1.3578583 3
0.074286825 4.0709433 3
0.090732 9.8237083 3
0.091299075 38.5169 3
0.1020735 78.143167 3
0.10264057 211.24972 3
0.10320765 265.72467 3
0.20301285 279.89583 3
0.20357993 280.11417 3
0.20528115 280.338 3
0.22683 280.338 3

0.09785677 4.06807 4
0.1401131 38.7309 4
0.18014542 277.849 4
0.23352184 491.607 4
0.32470656 711.311 4
0.38475503 748.919 4
0.4448035 762.157 4
0.77173407 766.771 4
0.889607 766.771 4

END
$ends << END
0.279163 699.46317 1 701.09864
0.231832 666.24417 2 664.60869
0.22683 280.338 3 280.338
0.889607 766.771 4 781.44397
END
$champion << END
0.770283 765.961
END
arm_count = 4
array arm[4]
arm[1] = "autoresearch [tuner]"
arm[2] = "evolve [tuner]"
arm[3] = "best_of_n (n=2) [tuner]"
arm[4] = "naive (budget_scores 60) [tuner]"
level_count = 2
array level[2]
level[1] = "ceiling at 1588 MHz: 858.6"
level[2] = "cuBLAS: 759.6"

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
