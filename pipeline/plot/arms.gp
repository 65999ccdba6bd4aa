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
