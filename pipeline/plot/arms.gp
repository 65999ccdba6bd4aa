# What the figures of a study share. For each arm, $looks has its colour, how many arms before it have that
# colour too, and its runs.
field(line, f) = real(word(line, f))
arm_colour(i) = int(field($looks[int(i)], 1))
arm_dash(i) = 1 + int(field($looks[int(i)], 2)) % 5
arm_runs(i) = int(field($looks[int(i)], 3))
arm_label(i) = sprintf("%s, n = %d", arm[int(i)], arm_runs(i))
